// i32 in the slot $T.

alias $T = i32;
#use scalar/parts/word T=$T t=$t
#use scalar/parts/operators T=$T t=$t
#use scalar/parts/integer T=$T t=$t lowest=i32(-2147483648) highest=2147483647i
