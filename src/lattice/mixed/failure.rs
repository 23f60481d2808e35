//! Why a replicate of `shaders/lattice/kinetics.wgsl` has stopped.

use super::Section;
use super::memory::Layout;
use super::network::channels;
use crate::lattice::Model;
use crate::lattice::course::Course;
use crate::lattice::placement::LARGEST_COUNT;
use crate::{Error, Result};

/// The error of the replicate with this number.
pub(super) async fn of(sections: &[Section], course: &Course, replicate: usize) -> Result<Error> {
    let (own, mut clock) = (replicate - course.replicates.start, [[0; 4]; 2]);
    for Section { replicates, clocks, .. } in sections.iter().filter(|section| section.replicates.contains(&own)) {
        for (part, words) in clock.iter_mut().enumerate() {
            let at = part * replicates.len() + own - replicates.start;
            *words = clocks.slice(at..=at)?.to_vec_async().await?[0];
        }
    }
    Ok(error(&course.model, replicate, clock))
}

/// The error in the first two parts of a replicate's clock.
fn error(model: &Model, replicate: usize, [[_, _, low, high], [cause, subject, ..]]: [[u32; 4]; 2]) -> Error {
    let seconds = f64::from_bits(u64::from(high) << 32 | u64::from(low)) * model.kinetics.time_unit;
    let seconds: f64 = format!("{seconds:.6e}").parse().unwrap_or(seconds);
    let (when, subject) = (format!("at {seconds:?} s in replicate {replicate}"), subject as usize);
    let reaction = channels(model).nth(subject).map_or("", |(rule, _)| &rule.equation.text);
    let species = model.species().get(subject).map_or("", String::as_str);
    let event = model.kinetics.events.get(subject).map_or("", |event| &event.name);
    match cause {
        0 => Error::invalid(format!(
            "the rate of `{reaction}` is negative {when}; if it may run backwards, write `<->` in TOML, or add \
             `--set ID.reversible=true` for SBML"
        )),
        1 => Error::invalid(format!("the rate of `{reaction}` is infinite or not a number {when}")),
        2 => Error::crowded(format!(
            "`{reaction}` would fire over 1e17 times in the run {when}; check the rates and the system size"
        )),
        3 => Error::crowded(format!(
            "the count of {species} passed {LARGEST_COUNT} {when}; use a smaller volume or a shorter run"
        )),
        4 => Error::invalid(format!(
            "a rule or an event gives {species} a count that is negative, over {LARGEST_COUNT} or not a number {when}"
        )),
        5 => Error::invalid(format!("the delay of the event `{event}` is negative or not a number {when}")),
        6 => Error::invalid(format!("the priority of the event `{event}` is not a number {when}")),
        7 => Error::crowded(format!(
            "the event `{event}` is triggered {when} while {} events are waiting, which is the most for this model",
            Layout::of(&model.kinetics).entries
        )),
        _ => Error::invalid(format!(
            "time stands still {when}: events trigger each other without end, or a trigger or a law of time cannot be \
             settled there"
        )),
    }
}
