// The user's predicate on an element and a value that comes with the launch.

#user fn keep(value: T, argument: U) -> bool
#param argument: U
#use primitives/compact/predicate argument=,params.argument
