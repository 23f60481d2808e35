// `before(a, b)` for pieces of text.

#use primitives/strings/compare access=read
