//! What a replicate keeps for its events.
//!
//! ```text
//! 1 word            the length of its queue
//! 2 words each      the variables, as doubles
//! 1 word each       the last value of each event's trigger
//! entry_words each  the queue's entries, which shaders/lattice/kinetics/queue.wgsl describes
//! ```
//!
//! A model with no events has no such words.

use crate::lattice::law::Kinetics;

/// The queue's room for events that wait out a delay, beyond two entries for each event.
pub(super) const SPARE_ENTRIES: usize = 64;

/// Where the triggers and the queue start, and the queue's size.
pub(super) struct Layout {
    pub(super) triggers: usize,
    pub(super) queue: usize,
    pub(super) entry_words: usize,
    pub(super) entries: usize,
}

impl Layout {
    pub(super) fn of(Kinetics { variables, events, .. }: &Kinetics) -> Self {
        let triggers = usize::from(!events.is_empty()) + 2 * variables.len();
        let has_delays = events.iter().any(|event| event.delay.is_some());
        Self {
            triggers,
            queue: triggers + events.len(),
            entry_words: 3 + 2 * events.iter().map(|event| event.assignments.len()).max().unwrap_or(0),
            entries: 2 * events.len() + if has_delays { SPARE_ENTRIES } else { 0 },
        }
    }

    pub(super) fn words(&self) -> usize {
        self.queue + self.entries * self.entry_words
    }

    /// Whether these are words that a replicate could have between two steps.
    pub(super) fn accepts(&self, words: &[u32]) -> bool {
        let mut heads = words[self.queue..].iter().step_by(self.entry_words);
        words[0] as usize <= self.entries && heads.all(|&head| head as usize <= self.queue - self.triggers)
    }
}

pub(super) fn at_start(kinetics: &Kinetics) -> Vec<u32> {
    let variables = kinetics.variables.iter().flat_map(|value| [0, 32].map(|shift| (value.to_bits() >> shift) as u32));
    let triggers = kinetics.events.iter().map(|event| u32::from(event.starts_true));
    let words = [0].into_iter().chain(variables).chain(triggers).chain(std::iter::repeat(0));
    words.take(Layout::of(kinetics).words()).collect()
}
