// f16 in the slot $T. It is for storage: scalar/convert_float reaches its value.

#use scalar/parts/narrow T=$T t=$t Name=NarrowF16 bits=16u pack=8

const $t_BIAS = 15;
const $t_FRACTION = 10u;
