// A view of atomic words, used as `atomicAdd(&x_data[x_index(i)], 1u)`.

@group(1) @binding($binding) var<storage, read_write> $x_data: array<atomic<$T>>;

fn $x_len() -> u32 {
    return params.$x_len;
}

fn $x_index(index: u32) -> u32 {
    return params.$x_base + index;
}
