// Values of several words.

#param value_parts: u32
#use primitives/sort/values parts=params.value_parts
