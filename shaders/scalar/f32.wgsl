// f32 in the slot $T.

alias $T = f32;
#use scalar/parts/word T=$T t=$t
#use scalar/parts/operators T=$T t=$t
#use scalar/parts/float_operators T=$T t=$t
#use scalar/parts/real T=$T t=$t top=x fraction=23u bias=127 low=0u
