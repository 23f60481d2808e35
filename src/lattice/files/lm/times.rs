//! What `/Parameters` says about a run.

use super::super::{Settings, parse_seconds};
use super::reading::Reader;
use crate::Result;
use crate::io::hdf5::Group;
use crate::lattice::{Model, tidy};

/// Parameters that change a run of Lattice Microbes, and what becomes of them here.
const IGNORED: [(&str, &str); 4] = [
    ("speciesLowerLimitList", "no count ends a run early"),
    ("speciesUpperLimitList", "no count ends a run early"),
    ("fptTrackingList", "--first-passage gives first-passage times"),
    ("hookInterval", "a hook is Python code, which the file doesn't hold"),
];

/// Also sets the model's step, to `given_step` if the user has one.
pub(super) fn read(
    reader: &mut Reader<'_>,
    model: &mut Model,
    parameters: &Group,
    given_step: Option<&str>,
) -> Result<Settings> {
    let duration = reader.number(parameters, "maxTime")?;
    let step = reader.number(parameters, "timestep")?.filter(|&step| step > 0.0 && model.lattice.is_some());
    let mut seconds = |name| interval(reader, parameters, name, step, duration);
    let (interval, frames) = (seconds("writeInterval")?, seconds("latticeWriteInterval")?);
    for (name, instead) in IGNORED {
        if parameters.attribute(name)?.is_some_and(|text| text.parse() != Ok(0.0) && !text.trim().is_empty()) {
            reader.warnings.push(format!("the file's {name} is not used: {instead}"));
        }
    }
    if let Some(given) = given_step {
        model.set_timestep(parse_seconds(given)?)?;
        model.allow_coarse_steps();
    } else if let Some(step) = step {
        model.timestep = Some(step);
        if let Err(fault) = model.check_rates() {
            model.timestep = None;
            let (fault, chosen) = (fault.to_string(), model.timestep().unwrap_or_default());
            let cause = fault.split(';').next().unwrap_or_default();
            reader.warnings.push(format!("{cause}, so steps are of {chosen:?} s; --set timestep=TIME overrides that"));
        }
    }
    let seed = parameters.attribute("seed")?.and_then(|seed| seed.trim().parse().ok()).filter(|&seed| seed > 0);
    Ok(Settings { duration, interval, seed, frames: frames.or(Some(f64::INFINITY)), ..Settings::default() })
}

/// An interval in seconds. On a lattice, some solvers count it in steps, and nothing in the file says which is meant.
fn interval(
    reader: &mut Reader<'_>,
    parameters: &Group,
    name: &str,
    step: Option<f64>,
    duration: Option<f64>,
) -> Result<Option<f64>> {
    let Some(number) = reader.number(parameters, name)?.filter(|&number| number > 0.0) else { return Ok(None) };
    let Some(step) = step.filter(|_| number.fract() == 0.0) else { return Ok(Some(number)) };
    // jLM writes steps as bare digits. Before it counted steps, it wrote seconds with an exponent.
    if parameters.attribute("diffConstNames")?.is_some() {
        let is_steps = parameters.attribute(name)?.is_some_and(|text| text.trim().parse::<u64>().is_ok());
        return Ok(Some(if is_steps { tidy(number * step) } else { number }));
    }
    let (seconds, unit) = match duration {
        Some(duration) if number > duration => (tidy(number * step), "steps"),
        _ => (number, "seconds"),
    };
    reader.warnings.push(format!(
        "the file doesn't say whether its {name} of {number} is in seconds or steps; it is taken as {unit}"
    ));
    Ok(Some(seconds))
}
