// u16 in the slot $T.

#use scalar/parts/narrow T=$T t=$t Name=NarrowU16 bits=16u pack=8
#use scalar/parts/narrow_integer T=$T t=$t Word=u32 bits=16u signed=0u
