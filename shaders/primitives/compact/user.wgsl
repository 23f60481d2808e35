// The user's predicate on an element alone.

#user fn keep(value: T) -> bool
#use primitives/compact/predicate argument=
