// i64 in the slot $T, in hardware where the adapter has it.

#use scalar/int64_$int64 T=$T t=$t native=i64 Software=SoftwareI64 signed=1u
#use scalar/parts/double_word T=$T t=$t
