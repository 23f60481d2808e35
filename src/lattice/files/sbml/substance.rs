//! How many particles a model's unit of substance is.

use super::Units;
use crate::Result;
use crate::lattice::AVOGADRO;
use crate::lattice::files::ReadOptions;
use crate::lattice::placement::LARGEST_COUNT;

/// A size of 0 is a unit that says nothing of particles.
const SUBSTANCES: &[(&str, f64)] = &[("item", 1.0), ("dimensionless", 0.0), ("mole", AVOGADRO), ("avogadro", AVOGADRO)];

/// The particles in the one unit of substance that the species and reactions share.
pub(super) fn items_per_unit(
    units: &Units<'_>,
    amounts: &[f64],
    is_level_2: bool,
    options: ReadOptions<'_>,
) -> Result<f64> {
    let declared = if options.system_size.is_some() { None } else { declared(units, is_level_2)? };
    let (source, largest) = (units.source, amounts.iter().copied().fold(0.0, f64::max));
    let size = match declared.filter(|&size| size > 0.0) {
        _ if options.system_size.is_some() => options.system_size,
        Some(size) => Some(size),
        // What the run that is being resumed took it for.
        None if options.is_first_format => {
            let is_moles = declared.is_none() && is_level_2 && amounts.iter().any(|amount| amount.fract() != 0.0);
            Some(if is_moles { AVOGADRO } else { 1.0 })
        }
        // Level 2 defaults to moles.
        None => (declared.is_none() && is_level_2 && largest > 0.0).then_some(AVOGADRO),
    };
    let cause = match size {
        Some(size) if largest * size <= LARGEST_COUNT as f64 => return Ok(size),
        Some(size) => format!(
            "its largest amount would be {:.1e} particles, and a count is at most {LARGEST_COUNT}",
            largest * size
        ),
        None => "it doesn't say how many particles its unit of substance is".into(),
    };
    Err(source.fault(format_args!(
        "the model needs a system size, as {cause}; give the particles in one unit with --system-size, such as {:e}, or 1 if \
         its amounts are particles",
        suggestion(amounts, largest)
    )))
}

/// The size of the unit that the file names, if it names one.
fn declared(units @ &Units { source, .. }: &Units<'_>, is_level_2: bool) -> Result<Option<f64>> {
    let default = source.attribute("substanceUnits").or(is_level_2.then_some("substance"));
    let named = source.list("listOfSpecies").map(|species| species.attribute("substanceUnits").or(default));
    let names: std::collections::BTreeSet<_> = named.chain([source.attribute("extentUnits").or(default)]).collect();
    let mut declared = None::<f64>;
    for name in names {
        let hinted = |error| source.fault(format_args!("{error}; give the particles in one unit with --system-size"));
        let Some(size) = units.size(name, SUBSTANCES).map_err(hinted)? else { continue };
        let [this, other] = [size, declared.unwrap_or(size)].map(|size| if size == 0.0 { 1.0 } else { size });
        if (other / this - 1.0).abs() > 1e-6 {
            return Err(source
                .fault("the model mixes units of substance; give the particles in one of each with --system-size"));
        }
        declared = Some(declared.unwrap_or(0.0).max(size));
    }
    Ok(declared)
}

/// A power of ten that makes the least amount a thousand particles or so, and the largest no more than a million.
fn suggestion(amounts: &[f64], largest: f64) -> f64 {
    let least = amounts.iter().copied().filter(|&amount| amount > 0.0).reduce(f64::min);
    let exponent = least.map_or(3.0, |least| (1e3 / least).log10().round().min((1e6 / largest).log10().floor()));
    format!("1e{exponent}").parse().unwrap_or(1e3)
}
