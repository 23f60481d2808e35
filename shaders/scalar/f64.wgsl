// f64 in the slot $T, in hardware where the adapter has it.

#use scalar/f64_$f64 T=$T t=$t
#use scalar/parts/double_word T=$T t=$t
#use scalar/parts/real T=$T t=$t top=y fraction=20u bias=1023 low=0xffffffffu
