//! Quantities with units, such as `2.5 um^2/s`.

use crate::lattice::AVOGADRO;
use crate::{Error, Result};

/// What a quantity measures.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    name: &'static str,
    /// The unit that its values are returned in.
    standard: &'static str,
    example: &'static str,
}

pub(super) const LENGTH: Kind = Kind { name: "a length", standard: "m", example: "32 nm" };
pub(super) const TIME: Kind = Kind { name: "a time", standard: "s", example: "0.5 s" };
pub(super) const VOLUME: Kind = Kind { name: "a volume", standard: "L", example: "1 fL" };
pub(super) const DIFFUSION: Kind = Kind { name: "a diffusion constant", standard: "m^2/s", example: "2.5 um^2/s" };
pub(super) const CONCENTRATION: Kind = Kind { name: "a concentration", standard: "M", example: "1 uM" };
pub(super) const FREQUENCY: Kind = Kind { name: "a rate in events a second", standard: "/s", example: "0.5 /s" };
/// By the order of the reaction.
pub(super) const RATES: [Kind; 5] = [
    Kind { name: "a rate of order 0", standard: "M/s", example: "1e-6 M/s" },
    Kind { name: "a rate of order 1", standard: "/s", example: "0.5 /s" },
    Kind { name: "a rate of order 2", standard: "/M/s", example: "9e6 /M/s" },
    Kind { name: "a rate of order 3", standard: "/M^2/s", example: "1e12 /M^2/s" },
    Kind { name: "a rate of order 4", standard: "/M^3/s", example: "1e18 /M^3/s" },
];
pub(super) const AREA: Kind = Kind { name: "an area", standard: "m^2", example: "12 um^2" };
pub(super) const SURFACE_RATES: [Kind; 3] = [
    Kind { name: "a surface rate of order 0", standard: "/m^2/s", example: "5 /um^2/s" },
    Kind { name: "a surface rate of order 1", standard: "m/s", example: "0.0125 um/s" },
    Kind { name: "a surface rate of order 2", standard: "m^2/s", example: "0.01 um^2/s" },
];

/// The powers of length and of time in a quantity. Particles are pure numbers, and so are moles.
pub(super) type Dimension = [f64; 2];

impl Kind {
    /// Its unit, as [`measure`] gives it.
    pub(super) fn unit(self) -> (f64, Dimension) {
        measure(&format!("1 {}", self.standard)).expect("the unit of a kind is known")
    }

    pub(super) fn refuse(self, text: &str, cause: &str) -> Error {
        Error::invalid(format!("`{text}` {cause}; write {} such as \"{}\"", self.name, self.example))
    }
}

/// Reads a time such as `50 us` or `2 min`. A bare number is seconds.
#[doc(hidden)]
pub fn parse_seconds(text: &str) -> Result<f64> {
    text.trim().parse().or_else(|_| parse(text, TIME))
}

/// A unit as powers of metres, seconds, Avogadro's number, 10 and 60.
type Unit = [i32; 5];

/// The number that starts `text`, and the rest.
pub(super) fn split(text: &str) -> Option<(f64, &str)> {
    let text = text.trim();
    let end = text.find(|character: char| !"0123456789.+-eE".contains(character)).unwrap_or(text.len());
    Some((text[..end].parse().ok()?, text[end..].trim_start()))
}

/// The quantity in the unit of its kind.
pub(super) fn parse(text: &str, kind: Kind) -> Result<f64> {
    let refuse = |cause: &str| kind.refuse(text, cause);
    let (number, written) = split(text).ok_or_else(|| refuse("is neither a number with a unit nor a parameter"))?;
    if written.starts_with(',') {
        return Err(refuse("has a comma in its number"));
    }
    if written.is_empty() {
        return if number == 0.0 { Ok(0.0) } else { Err(refuse("has no unit")) };
    }
    let unit = |text| parse_unit(text).map_err(|part| refuse(&format!("has the unknown unit `{part}`")));
    let (given, standard) = (unit(written)?, unit(kind.standard)?);
    let [metres, seconds, moles, tens, sixties] = std::array::from_fn(|at| given[at] - standard[at]);
    if (metres, seconds) != (0, 0) {
        return Err(refuse("has the wrong unit"));
    }
    let value = scaled(number, [moles, tens, sixties]);
    if value.is_finite() && value >= 0.0 { Ok(value) } else { Err(refuse("is negative or too large")) }
}

/// A number with any unit or none, in micrometres, seconds and particles. High powers of a concentration stay finite in those.
pub(super) fn measure(text: &str) -> Option<(f64, Dimension)> {
    let (number, written) = split(text)?;
    let [metres, seconds, moles, tens, sixties] = parse_unit(written).ok()?;
    Some((scaled(number, [moles, tens + 6 * metres, sixties]), [metres, seconds].map(f64::from)))
}

fn scaled(number: f64, [moles, tens, sixties]: [i32; 3]) -> f64 {
    // Moving the decimal point in text keeps `50 us` equal to `5e-5 s`.
    let mut value: f64 = format!("{number}e{tens}").parse().unwrap_or(f64::NAN);
    for (base, power) in [(AVOGADRO, moles), (60.0, sixties)] {
        for _ in 0..power.abs() {
            value = if power > 0 { value * base } else { value / base };
        }
    }
    value
}

pub(super) fn is_unit(name: &str) -> bool {
    named_unit(name).is_some()
}

/// Factors with powers, joined by `*`, `/` or spaces. It fails with the part that it doesn't know.
fn parse_unit(text: &str) -> Result<Unit, String> {
    if text.len() > 64 {
        return Err(text.to_owned());
    }
    let plain = |character| match character {
        'µ' | 'μ' => 'u',
        '⁻' | '−' => '-',
        '¹' => '1',
        '²' => '2',
        '³' => '3',
        '*' | '·' | '.' => ' ',
        other => other,
    };
    let mut spaced: String = text.replace("**", "^").chars().map(plain).collect();
    for sign in ["/", "(", ")"] {
        spaced = spaced.replace(sign, &format!(" {sign} "));
    }
    let (mut unit, mut groups, mut next_sign) = ([0; 5], vec![1], 1);
    for word in spaced.split_whitespace() {
        let sign = std::mem::replace(&mut next_sign, 1) * groups.last().unwrap_or(&1);
        match word {
            "/" => next_sign = -1,
            "(" => groups.push(sign),
            ")" if groups.len() > 1 => _ = groups.pop(),
            "1" => {}
            _ => {
                let (name, power) = word.split_at(word.find(|c: char| !c.is_alphabetic()).unwrap_or(word.len()));
                let power = if power.is_empty() { Some(1) } else { power.trim_start_matches('^').parse::<i8>().ok() };
                let (named, power) = named_unit(name).zip(power).ok_or(word)?;
                unit = std::array::from_fn(|at| unit[at] + named[at] * i32::from(power) * sign);
            }
        }
    }
    if groups.len() == 1 && next_sign == 1 { Ok(unit) } else { Err(text.to_owned()) }
}

fn named_unit(name: &str) -> Option<Unit> {
    let base = |name: &str| match name {
        "m" => Some([1, 0, 0, 0, 0]),
        "s" | "sec" | "second" | "seconds" => Some([0, 1, 0, 0, 0]),
        "min" | "minute" | "minutes" => Some([0, 1, 0, 0, 1]),
        "h" | "hr" | "hour" | "hours" => Some([0, 1, 0, 0, 2]),
        "L" | "l" => Some([3, 0, 0, -3, 0]),
        "mol" => Some([0, 0, 1, 0, 0]),
        "M" => Some([-3, 0, 1, 3, 0]),
        _ => None,
    };
    let prefixes = [("", 0), ("d", -1), ("c", -2), ("m", -3), ("u", -6), ("n", -9), ("p", -12), ("f", -15), ("a", -18)];
    prefixes.into_iter().find_map(|(prefix, tens)| {
        let mut unit = base(name.strip_prefix(prefix)?)?;
        unit[3] += tens;
        Some(unit)
    })
}
