// Where an invocation stands in its subgroup. The width is any power of two from 4 to 128.

struct Subgroup {
    index: u32,
    width: u32,
    position: u32,
}

var<private> subgroup: Subgroup;
