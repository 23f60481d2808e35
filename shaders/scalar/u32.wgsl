// u32 in the slot $T.

alias $T = u32;
#use scalar/parts/word T=$T t=$t
#use scalar/parts/operators T=$T t=$t
#use scalar/parts/integer T=$T t=$t lowest=0u highest=0xffffffffu
