// Values of a word or less.

#use primitives/sort/values parts=1u
