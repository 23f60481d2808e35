//! What the kernels report when a run cannot go on. See `shaders/lattice/lib/faults.wgsl`.

use super::placement::LARGEST_COUNT;
use super::{MOST_PARTICLES_IN_SITE, MOST_SPECIES_IN_SITE, Model};
use crate::Error;

const LOOPS_CUT_SHORT: u64 = 0;
const TOO_MANY_PARTICLES: u64 = 1;
const TOO_MANY_SPECIES: u64 = 2;
const POOL_FULL: u64 = 3;
const TOO_MANY_FIRINGS: u64 = 4;
/// The last cause is a count that is too large.
const CAUSES: usize = 6;

pub(super) const WORDS: usize = 2 * CAUSES;

/// The fields are in this order so that the earliest fault is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fault {
    step: u64,
    cause: u64,
    /// A site among those of all replicates, or the species whose count is too large.
    place: u64,
}

impl Fault {
    pub(super) const NONE: Self = Self::from_words([u64::MAX; 3]);

    /// The form in which it passes between ranks.
    pub(super) fn words(self) -> [u64; 3] {
        [self.step, self.cause, self.place]
    }

    pub(super) const fn from_words([step, cause, place]: [u64; 3]) -> Self {
        Self { step, cause, place }
    }

    /// The earliest in a kernel's words, whose places count from `origin`.
    pub(super) fn earliest(words: &[u32], origin: usize) -> Option<Self> {
        let reported = words.as_chunks::<2>().0.iter().zip(0..).filter(|&(&pair, _)| pair != [0, 0]);
        // The kernel stores the step and the place complemented.
        let fault = |(&[step, place], cause): (&[u32; 2], u64)| Self {
            step: (!step).into(),
            cause,
            place: origin.wrapping_add(!place as usize) as u64,
        };
        reported.map(fault).min()
    }

    pub(super) fn error(self, model: &Model, first_replicate: usize) -> Error {
        let (step, cause, place) = (self.step, self.cause, self.place as usize);
        let site = model.lattice.map_or(String::new(), |lattice| {
            let (replicate, site) =
                (first_replicate.wrapping_add(place / lattice.sites()), lattice.site_at(place % lattice.sites()));
            format!("site {site:?} of replicate {replicate} in step {step}")
        });
        let way_out = "use more sites of a smaller spacing, or fewer particles";
        match cause {
            LOOPS_CUT_SHORT => Error::Unsupported {
                message:
                    "this driver ends long loops early, and the model's work in one step is past its limit; use a \
                      shorter time step or less crowded sites, or run on a GPU or a newer Mesa"
                        .into(),
            },
            TOO_MANY_PARTICLES => Error::crowded(format!(
                "the lattice is too crowded: {site} would hold more than {MOST_PARTICLES_IN_SITE} particles; {way_out}"
            )),
            TOO_MANY_SPECIES => Error::crowded(format!(
                "the lattice is too crowded: {site} would hold more than {MOST_SPECIES_IN_SITE} species; {way_out}"
            )),
            POOL_FULL => Error::crowded(format!(
                "the lattice is too crowded: in step {step}, the room for particles past the seventh of a site ran out; \
             raise the lattice's `overflow`, or {way_out}"
            )),
            TOO_MANY_FIRINGS if model.lattice.is_none() => Error::crowded(
                "reactions would fire over 7e16 times in one interval; check the rates, or use a shorter interval",
            ),
            TOO_MANY_FIRINGS => {
                Error::crowded(format!("more than 1000 reactions fired at {site}; use a shorter time step"))
            }
            _ => Error::crowded(format!(
                "the count of {} passed {LARGEST_COUNT}; use a smaller volume or a shorter run",
                model.species().get(place).map_or("a species", String::as_str)
            )),
        }
    }
}
