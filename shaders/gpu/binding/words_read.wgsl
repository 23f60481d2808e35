// The words under a view of narrow elements that is only read.

@group(1) @binding($binding) var<storage, read> $x_data: array<u32>;

fn $x_word(index: u32) -> u32 {
    return $x_data[index];
}
