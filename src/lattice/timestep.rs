//! Choosing and checking the length of a step.

use super::spacing::SiteRate;
use super::{Model, check_not_negative, check_positive};
use crate::{Error, Result};

/// The most events in a step, for one set of reactants, that a chosen step allows, and that one which is set may have.
const CHOSEN_EVENTS: f64 = 0.1;
const COARSE_EVENTS: f64 = 0.2;

/// The same for a rate that has been corrected for the spacing. The wait for a meeting then hides most of the step's error.
const COARSE_SITE_EVENTS: f64 = 1.0;

/// Decimal times are not exact, so comparisons allow this relative error.
const ROUNDING: f64 = 1e-12;

impl Model {
    /// Sets the step on a lattice, in seconds. One that is too long for diffusion is refused, here and again when a
    /// simulation starts. So, there, is one that would give a large error.
    pub fn set_timestep(&mut self, seconds: f64) -> Result<()> {
        self.needs_lattice("a time step")?;
        self.check_stable(check_positive("the time step", seconds)?)?;
        self.timestep = Some(seconds);
        Ok(())
    }

    /// Accepts a step that is set although it gives a large error. [`warnings`](Self::warnings) then says what that is.
    pub fn allow_coarse_steps(&mut self) {
        self.allows_coarse_steps = true;
    }

    /// The step in seconds, unless the model is well mixed.
    ///
    /// If none has been set, it is a round number at which no particle hops one way with a chance above 1/6, and no set
    /// of reactants has more than 0.1 events in a step.
    pub fn timestep(&self) -> Option<f64> {
        self.lattice?;
        if self.timestep.is_some() {
            return self.timestep;
        }
        let for_diffusion = self.fastest_hops().map_or(1.0, |(_, hops)| 1.0 / (6.0 * hops));
        let in_sites = self.site_rates().unwrap_or_default().into_iter().map(|rate| rate.frequency);
        let most_events = self.rules.iter().map(|rule| self.frequency(rule)).chain(in_sites).fold(0.0, f64::max);
        Some(round_down(for_diffusion.min(CHOSEN_EVENTS / most_events).min(1.0)))
    }

    /// What may make the results less accurate than they look. Each is a sentence that says what to change.
    pub fn warnings(&self) -> Vec<String> {
        self.coarseness()
    }

    /// The ways in which the step gives a large error. Where nothing moves, a step of any length is exact.
    pub(super) fn coarseness(&self) -> Vec<String> {
        let moves = self.fastest_hops().is_some_and(|(_, hops)| hops > 0.0);
        let Some(step) = self.timestep.filter(|_| moves) else { return Vec::new() };
        let mut warnings = Vec::new();
        let rates = self.site_rates().unwrap_or_default();
        // What a source makes in a step doesn't depend on what is there.
        let too_fast = rates.iter().filter(|rate| !rate.rule.equation.reactants.is_empty()).filter(|rate| {
            self.frequency(rate.rule) * step > COARSE_EVENTS * (1.0 + ROUNDING)
                || rate.frequency * step > COARSE_SITE_EVENTS
        });
        if let Some(&SiteRate { rule, frequency: events, .. }) =
            too_fast.max_by(|a, b| a.frequency.total_cmp(&b.frequency))
        {
            warnings.push(format!(
                "the time step of {step:?} s is too coarse for `{}`, whose reactants would react {:.2} times in a \
                 step; use {:?} s or less",
                rule.equation.text,
                events * step,
                round_down(CHOSEN_EVENTS / events)
            ));
        }
        let has_pairs = self.rules.iter().any(|rule| rule.equation.reactants.len() == 2);
        if let Some((species, hops)) = self.fastest_hops().filter(|(_, hops)| has_pairs && hops * step > 0.45) {
            warnings.push(format!(
                "at a time step of {step:?} s, {species} hops in almost every step, so some pairs hardly ever meet; \
                 use {:?} s or less",
                round_down(1.0 / (6.0 * hops))
            ));
        }
        warnings
    }

    pub(super) fn check_stable(&self, step: f64) -> Result<()> {
        match self.fastest_hops() {
            Some((species, hops)) if hops * step > 0.5 * (1.0 + ROUNDING) => Err(Error::invalid(format!(
                "a time step of {step:?} s is unstable: {species} would hop each way with a chance of {:.3}, and the \
                 limit is 0.5; use {:?} s or less, or leave the time step out",
                hops * step,
                round_down(0.5 / hops)
            ))),
            _ => Ok(()),
        }
    }

    /// The species that diffuses fastest, and its hops a second in each direction.
    fn fastest_hops(&self) -> Option<(&str, f64)> {
        let spacing = self.lattice?.spacing;
        let hops = self.mobility.iter().map(|mobility| mobility.fastest() / (spacing * spacing));
        self.species().iter().map(String::as_str).zip(hops).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// The largest time up to `most` that divides round intervals. It goes through decimal text, which all hosts agree on.
fn round_down(most: f64) -> f64 {
    let text = format!("{:e}", most * (1.0 + ROUNDING));
    let exponent = text.split_once('e').map_or("0", |(_, exponent)| exponent);
    let mut round =
        ["8", "5", "4", "2.5", "2", "1"].iter().filter_map(|lead| format!("{lead}e{exponent}").parse().ok());
    round.find(|&step| step <= most * (1.0 + ROUNDING)).unwrap_or(most)
}

/// The whole intervals in a duration, and the seconds that are left, if any are.
pub(super) fn divide(duration: f64, interval: f64) -> Result<(u64, Option<f64>)> {
    let intervals = check_not_negative("the duration", duration)? / check_positive("the interval", interval)?;
    let is_whole = (intervals - intervals.round()).abs() <= ROUNDING * intervals;
    let whole = if is_whole { intervals.round() } else { intervals.floor() };
    Ok((whole as u64, (!is_whole).then_some(duration - whole * interval)))
}
