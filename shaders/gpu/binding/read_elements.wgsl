// A view as an array of elements.

@group(1) @binding($binding) var<storage, $mode> $x_data: array<$T>;

fn $x_len() -> u32 {
    return params.$x_len;
}

// Past the end of the view it gives rubbish.
fn $x_at(index: u32) -> $T {
    return $x_data[params.$x_base + index];
}
