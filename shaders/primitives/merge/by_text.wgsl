// `before(a, b)` for substrings.

#use primitives/strings/compare access=read
