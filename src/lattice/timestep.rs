//! Choosing and checking the length of a step.

use super::{Model, check_not_negative, check_positive};
use crate::{Error, Result};

/// A step that lanework chooses lets one set of reactants fire at most this often.
const CHOSEN_EVENTS: f64 = 0.1;
/// A step that the user sets is too coarse if it lets them fire more often than this.
const COARSE_EVENTS: f64 = 0.2;

/// That limit for a rate that has been corrected for the spacing.
/// The wait for a meeting then hides most of the step's error.
const COARSE_SITE_EVENTS: f64 = 1.0;

/// Decimal times are not exact, so comparisons allow this relative error.
const ROUNDING: f64 = 1e-12;

/// A reaction's most firings a second for one set of reactants, at any time of the run.
#[derive(Clone, Copy, Default)]
struct Pace {
    /// At the rate that the model gives.
    given: f64,
    /// After the correction for the spacing.
    in_site: f64,
}

/// How fast the reactions on a lattice are. It takes a while to work out.
struct Paces {
    fastest: Vec<Pace>,
    /// The frequencies of the model's present [site rates](Model::site_rates), or why it has none at some time.
    lasting: Result<Vec<f64>>,
}

impl Model {
    fn paces(&self) -> Paces {
        let (mut fastest, mut present) = (vec![Pace::default(); self.reactions.len()], None);
        let visited = self.visit_each_change(|model| {
            for (pace, reaction) in fastest.iter_mut().zip(&model.reactions) {
                pace.given = pace.given.max(model.frequency(reaction));
            }
            let rates = model.site_rates()?;
            for rate in &rates {
                fastest[rate.number].in_site = fastest[rate.number].in_site.max(rate.frequency);
            }
            present.get_or_insert_with(|| rates.iter().map(|rate| rate.frequency).collect());
            Ok(())
        });
        Paces { fastest, lasting: visited.map(|()| present.unwrap_or_default()) }
    }

    /// Fails if a simulation could not start from a model on a lattice, or could not be trusted. Otherwise returns its step, and
    /// the frequencies of its [site rates](Self::site_rates).
    pub(super) fn check_on_lattice(&self) -> Result<(f64, Vec<f64>)> {
        self.check_confinement().and_then(|()| self.check_rates())
    }

    /// The part of [`check_on_lattice`](Self::check_on_lattice) that looks at the rates and the step.
    pub(super) fn check_rates(&self) -> Result<(f64, Vec<f64>)> {
        let Paces { fastest, lasting } = self.paces();
        let (lasting, step) = (lasting?, self.timestep.unwrap_or_else(|| self.chosen_step(&fastest)));
        self.check_stable(check_positive("the time step", step)?)?;
        match self.coarseness(&fastest).first().filter(|_| !self.allows_coarse_steps) {
            Some(fault) => Err(Error::invalid(format!("{fault}, or leave the time step out"))),
            None => Ok((step, lasting)),
        }
    }

    /// Sets the step on a lattice, in seconds.
    ///
    /// A step is unstable if a particle would hop one way with a chance above 0.5. That is refused here, and again when a
    /// simulation starts. Starting also refuses a step that would give a large error, unless the model
    /// [allows](Self::allow_coarse_steps) it:
    ///
    /// - One set of reactants would fire over 0.2 times in a step, or over once at a rate that is corrected for the spacing.
    /// - A reactant of order 2 would hop each way with a chance above 0.45. It then moves in nearly every step, so a pair that
    ///   is an odd number of sites apart hardly ever meets.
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
    /// If none has been set, it is the largest of 1, 2, 2.5, 4, 5 or 8 times a power of ten, up to 1 s, at which
    /// no particle hops one way with a chance above 1/6, and no set of reactants fires more than 0.1 times in a step.
    pub fn timestep(&self) -> Option<f64> {
        self.lattice?;
        Some(self.timestep.unwrap_or_else(|| self.chosen_step(&self.paces().fastest)))
    }

    fn chosen_step(&self, fastest: &[Pace]) -> f64 {
        let for_diffusion = self.fastest_hops().map_or(1.0, |(_, hops)| 1.0 / (6.0 * hops));
        let most_events = fastest.iter().map(|pace| pace.given.max(pace.in_site)).fold(0.0, f64::max);
        round_down(for_diffusion.min(CHOSEN_EVENTS / most_events).min(1.0))
    }

    /// What may make the results less accurate than they look. Each is a sentence that says what to change.
    pub fn warnings(&self) -> Vec<String> {
        if self.timestep.is_some() { self.coarseness(&self.paces().fastest) } else { Vec::new() }
    }

    /// The ways in which the step gives a large error. Where nothing moves, a step of any length is exact.
    fn coarseness(&self, fastest: &[Pace]) -> Vec<String> {
        let moves = self.fastest_hops().is_some_and(|(_, hops)| hops > 0.0);
        let Some(step) = self.timestep.filter(|_| moves) else { return Vec::new() };
        let mut warnings = Vec::new();
        // What a source makes in a step doesn't depend on what is there.
        let reactions =
            self.reactions.iter().zip(fastest).filter(|(reaction, _)| !reaction.equation.reactants.is_empty());
        let too_fast = reactions.filter(|&(_, &Pace { given, in_site })| {
            in_site > 0.0 && (given * step > COARSE_EVENTS * (1.0 + ROUNDING) || in_site * step > COARSE_SITE_EVENTS)
        });
        if let Some((reaction, &Pace { in_site: events, .. })) =
            too_fast.max_by(|(_, a), (_, b)| a.in_site.total_cmp(&b.in_site))
        {
            warnings.push(format!(
                "the time step of {step:?} s is too coarse for `{}`, whose reactants would react {:.2} times in a \
                 step; use {:?} s or less",
                reaction.equation.text,
                events * step,
                round_down(CHOSEN_EVENTS / events)
            ));
        }
        if let Some((species, hops)) = self.fastest_in_pairs().filter(|(_, hops)| hops * step > 0.45) {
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

    /// The reactant of order 2 that diffuses fastest in the regions where it reacts, and its hops a second in each direction.
    fn fastest_in_pairs(&self) -> Option<(&str, f64)> {
        let (spacing, mut all) = (self.lattice?.spacing, Vec::new());
        for reaction in self.reactions.iter().filter(|reaction| reaction.equation.reactants.len() == 2) {
            let regions = self.regions_of(reaction);
            for species in reaction.equation.reactants.iter().map(|&species| species as usize) {
                let within = regions.iter().map(|&region| self.mobility[species].between(region, region));
                all.push((self.species()[species].as_str(), within.fold(0.0, f64::max) / (spacing * spacing)));
            }
        }
        all.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))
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
