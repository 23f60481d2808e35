// Software f64. It is laid out as f64 is, and being a struct it has no `+` to use by mistake.

struct SoftwareF64 {
    bits: vec2u,
}
