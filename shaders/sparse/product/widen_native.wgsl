// The bits of an f32 as a Real, in hardware.

fn widen(bits: u32) -> Real { return Real(bitcast<f32>(bits)); }
