// Where the systems of a launch lie, and how their failures are reported.

// The systems in this launch.
#param count: u32
// Without a table, system s has `len` rows and starts at `s * system_stride`.
#param len: u32
#param system_stride: u32
// The number of system 0 in the whole batch.
#param first_system: u32
// The start, the rows and the number of each system. Empty for systems of one size.
#read table: vec4u
// Word 0 names the first failure. Its bits are inverted, so that 0 means none and `atomicMax` keeps the first:
//
// bit  0      SINGULAR or NOT_FINITE
// bits 1..32  the system
//
// With pivoting, word `1 + system` is not 0 if a pivot was so small that it may be a rounded zero.
#atomic status: u32

const SINGULAR = 0u;
const NOT_FINITE = 1u;

struct System {
    start: u32,
    len: u32,
    number: u32,
}

fn system_at(index: u32) -> System {
    if table_len() == 0u {
        return System(index * params.system_stride, params.len, params.first_system + index);
    }
    let entry = table_at(index);
    return System(entry.x, entry.y, entry.z);
}

fn report(system: System, failure: u32) {
    atomicMax(&status_data[status_index(0u)], ~(2u * system.number + failure));
}
