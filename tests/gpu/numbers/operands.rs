//! Operands that reach the corners of floating-point arithmetic.

use crate::support::Random;

/// The random cases of each operation.
pub const CASES: usize = 1 << 20;

/// The ends of every range of `f64` and their neighbours, with both signs.
pub fn edge_values() -> Vec<f64> {
    let (smallest, least_normal) = (f64::from_bits(1), f64::MIN_POSITIVE);
    let ends = [smallest, least_normal, least_normal.sqrt(), f64::EPSILON / 2.0, 0.5, 1.0, 1.5, 2.0, 3.0];
    let large = [2f64.powi(53), 2f64.powi(512), 2f64.powi(1023), f64::MAX];
    let nans = [f64::NAN, f64::from_bits(0x7ff0_0000_0000_0001)];
    let magnitudes = ends.into_iter().chain(large).flat_map(|x| [x.next_down(), x, x.next_up()]).chain(nans);
    magnitudes.flat_map(|x| [x, -x]).collect()
}

/// [`CASES`] cases of which a quarter are uniform bit patterns, and the rest come from `aimed`.
pub fn cases(seed: u64, aimed: impl Fn(&mut Random) -> [f64; 3]) -> Vec<[f64; 3]> {
    let random = &mut Random(seed);
    let case = |index| if index % 4 == 0 { [(); 3].map(|()| f64::from_bits(random.bits())) } else { aimed(random) };
    (0..CASES).map(case).collect()
}

impl Random {
    /// Uniform bits, or ones with long runs, which make ties and long carries.
    pub fn patterned(&mut self) -> u64 {
        match self.below(6) {
            0 | 1 => self.bits(),
            2 => self.bits() << self.below(64),
            3 => self.bits() >> self.below(64),
            4 => (1u64 << self.below(64)).wrapping_sub(1 << self.below(64)),
            _ => (1 << self.below(64)) | (1 << self.below(64)),
        }
    }

    /// Uniform in `-reach..=reach`.
    pub fn offset(&mut self, reach: usize) -> i32 {
        self.below(2 * reach + 1) as i32 - reach as i32
    }

    /// A biased exponent that is often near underflow, 1 or overflow.
    pub fn exponent(&mut self) -> i32 {
        [self.offset(60), self.offset(2), 1023 + self.offset(60), 2046 + self.offset(2), self.below(2047) as i32]
            [self.below(5)]
    }

    /// A finite number of either sign with this biased exponent. Below 1 it is a subnormal of that size.
    pub fn with_exponent(&mut self, exponent: i32) -> f64 {
        let fraction = self.patterned() & ((1 << 52) - 1);
        let magnitude = match exponent {
            ..1 => (fraction | 1 << 52) >> (1 - exponent).min(63),
            _ => fraction | (exponent.min(2046) as u64) << 52,
        };
        f64::from_bits(magnitude | self.bits() << 63)
    }

    /// A number that shares any count of leading bits with `x`.
    pub fn near(&mut self, x: f64) -> f64 {
        let distance = self.patterned() as i64 >> [63, 62, 11 + self.below(52)][self.below(3)];
        f64::from_bits(x.to_bits().wrapping_add_signed(distance))
    }
}
