//! Rates and held concentrations that change at set times on a lattice.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Model;
use crate::Result;

/// Times are not exact, so those within this relative distance of a change count as its own.
const ROUNDING: f64 = 1e-10;

/// What events do at one time.
#[derive(Clone, Debug)]
pub(super) struct Change {
    pub(super) seconds: f64,
    /// The numbers of reactions, with their new rates.
    pub(super) rates: Vec<(usize, f64)>,
    pub(super) held: Vec<HeldChange>,
}

/// A change in the mean count that a site holds of a species.
#[derive(Clone, Debug)]
pub(super) struct HeldChange {
    /// The region and the species.
    pub(super) key: (u8, u32),
    pub(super) before: f64,
    pub(super) after: f64,
}

/// The time of a change, with the earliest and the latest times that count as the same but for rounding.
pub(super) struct ChangeTime {
    pub(super) seconds: f64,
    pub(super) earliest: f64,
    pub(super) latest: f64,
}

/// The changes in order of time, and how many have been made.
#[derive(Clone, Debug, Default)]
pub(super) struct Schedule {
    pub(super) changes: Vec<Change>,
    pub(super) made: usize,
}

impl Model {
    /// The time of the next change, which is infinite if there is none.
    pub(super) fn next_change(&self) -> ChangeTime {
        let seconds = self.schedule.changes.get(self.schedule.made).map_or(f64::INFINITY, |change| change.seconds);
        ChangeTime { seconds, earliest: (1.0 - ROUNDING) * seconds, latest: (1.0 + ROUNDING) * seconds }
    }

    pub(super) fn make_next_change(&mut self) {
        let Change { rates, held, .. } = &self.schedule.changes[self.schedule.made];
        for &(reaction, rate) in rates {
            self.reactions[reaction].rate = rate;
        }
        self.held.extend(held.iter().map(|change| (change.key, change.after)));
        self.schedule.made += 1;
    }

    /// Goes back or forward to when so many changes had been made. The caller then sets the rates.
    pub(super) fn return_to_change(&mut self, made: usize) {
        let undone = self.schedule.changes[..self.schedule.made].iter().rev().flat_map(|change| &change.held);
        self.held.extend(undone.map(|change| (change.key, change.before)));
        self.schedule.made = 0;
        for _ in 0..made {
            self.make_next_change();
        }
    }

    /// Visits the model as it is now, and then as each later change leaves it, unless it has been so before.
    pub(super) fn visit_each_change(&self, mut visit: impl FnMut(&Self) -> Result<()>) -> Result<()> {
        visit(self)?;
        let (mut changed, mut seen) = (Cow::Borrowed(self), HashSet::new());
        while changed.schedule.made < changed.schedule.changes.len() {
            changed.to_mut().make_next_change();
            let values = changed.reactions.iter().map(|reaction| &reaction.rate).chain(changed.held.values());
            if seen.insert(Vec::from_iter(values.map(|value| value.to_bits()))) {
                visit(&changed)?;
            }
        }
        Ok(())
    }
}
