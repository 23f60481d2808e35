// `before(a, b)` by the user's comparison, which nothing trusts to be an order.

#user fn less(a: T, b: T) -> bool

fn before(a: T, b: T) -> bool {
    return user_less(a, b);
}
