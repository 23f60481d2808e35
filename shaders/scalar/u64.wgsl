// u64 in the slot $T, in hardware where the adapter has it.

#use scalar/int64_$int64 T=$T t=$t native=u64 Software=SoftwareU64 signed=0u
#use scalar/parts/double_word T=$T t=$t
