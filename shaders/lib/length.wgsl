// A length that an earlier kernel may have left on the device.

// Empty, or one word.
#read length: u32

// The items to work on, of the `capacity` that the arrays hold. It has one `return`, so that FXC sees that it is uniform.
fn item_count(capacity: u32) -> u32 {
    var count = capacity;
    if length_len() != 0u {
        count = min(length_at(0u), capacity);
    }
    return count;
}
