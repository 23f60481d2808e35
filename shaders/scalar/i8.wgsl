// i8 in the slot $T.

#use scalar/parts/narrow T=$T t=$t Name=NarrowI8 bits=8u pack=16
#use scalar/parts/narrow_integer T=$T t=$t Word=i32 bits=8u signed=1u
