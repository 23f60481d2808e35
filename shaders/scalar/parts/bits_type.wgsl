// A number that WGSL lacks, held as its bits. Being a struct, it has no `+` to use by mistake.

struct $Name {
    bits: $Bits,
}
