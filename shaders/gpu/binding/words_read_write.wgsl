// The words under a view of narrow elements that is written. Invocations share them, so they are atomic.

@group(1) @binding($binding) var<storage, read_write> $x_data: array<atomic<u32>>;

fn $x_word(index: u32) -> u32 {
    return atomicLoad(&$x_data[index]);
}
