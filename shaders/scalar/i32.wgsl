// i32 in the slot $T.

alias $T = i32;
#use scalar/parts/word T=$T t=$t
#use scalar/parts/integer_operators T=$T t=$t bits=32u signed=1u
