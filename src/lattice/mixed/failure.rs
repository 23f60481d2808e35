//! Why a replicate of `shaders/lattice/kinetics.wgsl` has stopped.

use super::Cohort;
use super::memory::Layout;
use super::network::rate_terms;
use crate::lattice::Model;
use crate::lattice::course::Course;
use crate::lattice::placement::LARGEST_COUNT;
use crate::{Error, Result};

/// The causes, as `shaders/lattice/kinetics/replicate.wgsl` numbers them. The last one is that time stands still.
const NEGATIVE_RATE: u32 = 0;
const RATE_NOT_FINITE: u32 = 1;
const TOO_FAST: u32 = 2;
const OVERFLOWING_COUNT: u32 = 3;
const IMPOSSIBLE_COUNT: u32 = 4;
const IMPOSSIBLE_DELAY: u32 = 5;
const IMPOSSIBLE_PRIORITY: u32 = 6;
const QUEUE_FULL: u32 = 7;

/// The error of the replicate with this number.
pub(super) async fn of(cohorts: &[Cohort], course: &Course, replicate: usize) -> Result<Error> {
    let (own, mut clock) = (replicate - course.replicates.start, [[0; 4]; 2]);
    for Cohort { replicates, clocks, .. } in cohorts.iter().filter(|cohort| cohort.replicates.contains(&own)) {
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
    let reaction = rate_terms(model).nth(subject).map_or("", |(reaction, _)| &reaction.equation.text);
    let species = model.species().get(subject).map_or("", String::as_str);
    let event = model.kinetics.events.get(subject).map_or("", |event| &event.name);
    match cause {
        NEGATIVE_RATE => Error::invalid(format!(
            "the rate of `{reaction}` is negative {when}; if it may run backwards, write `<->` in TOML, or add \
             `--set ID.reversible=true` for SBML"
        )),
        RATE_NOT_FINITE => Error::invalid(format!("the rate of `{reaction}` is infinite or not a number {when}")),
        TOO_FAST => Error::crowded(format!(
            "`{reaction}` would fire over 1e17 times in the run {when}; check the rates and the system size"
        )),
        OVERFLOWING_COUNT => Error::crowded(format!(
            "the count of {species} passed {LARGEST_COUNT} {when}; use a smaller volume or a shorter run"
        )),
        IMPOSSIBLE_COUNT => Error::invalid(format!(
            "a rule or an event gives {species} a count that is negative, over {LARGEST_COUNT} or not a number {when}"
        )),
        IMPOSSIBLE_DELAY => {
            Error::invalid(format!("the delay of the event `{event}` is negative or not a number {when}"))
        }
        IMPOSSIBLE_PRIORITY => Error::invalid(format!("the priority of the event `{event}` is not a number {when}")),
        QUEUE_FULL => Error::crowded(format!(
            "the event `{event}` is triggered {when} while {} events are waiting, which is the most for this model",
            Layout::of(&model.kinetics).entries
        )),
        _ => Error::invalid(format!(
            "time stands still {when}: events trigger each other without end, or a trigger or a law of time cannot be \
             settled there"
        )),
    }
}
