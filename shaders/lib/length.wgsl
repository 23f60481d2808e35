// A length that an earlier kernel may have left on the device.

// Empty, or one word.
#read length: u32

// The items to work on, of the `capacity` that the arrays hold.
fn item_count(capacity: u32) -> u32 {
    if length_len() == 0u {
        return capacity;
    }
    return min(length_at(0u), capacity);
}
