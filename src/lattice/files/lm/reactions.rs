//! `/Model/Reaction`. Each constant is in events a second for one set of reactants in the whole box.

use super::reading::{Reader, count, shaped};
use crate::io::hdf5::Group;
use crate::lattice::equation::{Equation, MOST_COPIES, Side};
use crate::lattice::law::{Formula, Leaf, Operation};
use crate::lattice::model::MOST_REACTIONS;
use crate::lattice::{Model, check_not_negative};
use crate::{Error, Result};

/// The types of reaction. Those up to `LIKE_PAIR` are mass action, and the others are only for well-mixed models.
pub(super) const LIKE_PAIR: u64 = 3;
const STEP_SOURCE: u64 = 6;

/// The columns of `ReactionRateConstants`.
pub(super) const CONSTANTS: usize = 10;

/// In both matrices, for all reactions together.
const MOST_ENTRIES: usize = 1 << 22;

/// A reaction's column of a matrix: the species that are not 0 there, with their values.
type Column = Vec<(u32, i32)>;

pub(super) fn add(reader: &mut Reader<'_>, model: &mut Model, network: &Group, space: Option<&Group>) -> Result<()> {
    let (reactions, regions) = (count(network, "numberReactions", MOST_REACTIONS)?, model.regions().to_vec());
    if reactions == 0 {
        return Ok(());
    }
    let kinds = reader.wholes(network, "ReactionTypes", &[reactions], u32::MAX.into())?;
    check_supported(reader, network, &kinds, space.is_some())?;
    let constants = reader.reals(&shaped(network, "ReactionRateConstants", &[reactions, CONSTANTS])?)?;
    let shape = [model.species().len(), reactions];
    let (changes, needs) = (
        columns(reader, network, "StoichiometricMatrix", shape)?,
        columns(reader, network, "DependencyMatrix", shape)?,
    );
    let places = space.map(|space| reader.wholes(space, "ReactionLocationMatrix", &[reactions, regions.len()], 2));
    let places = places.transpose()?.unwrap_or_else(|| vec![1; reactions]);

    for (number, places) in places.chunks(regions.len()).enumerate() {
        let within = regions.iter().zip(places).filter(|&(_, &place)| place == 1).map(|(name, _)| name.as_str());
        let reaction = Stored {
            kind: kinds[number],
            constants: &constants[CONSTANTS * number..][..CONSTANTS],
            changes: &changes[number],
            needs: &needs[number],
        };
        let added = reaction.add_to(model, &Vec::from_iter(within));
        added.map_err(|error| network.fault(format!("reaction {number}, counting from 0: {error}")))?;
    }
    Ok(())
}

/// Names all that is not supported, in one message.
fn check_supported(reader: &mut Reader<'_>, network: &Group, kinds: &[u64], has_lattice: bool) -> Result<()> {
    let name = |kind| match kind {
        4 => "Hill",
        5 => "Hill transport",
        STEP_SOURCE => "a step, on a lattice",
        7 => "Michaelis-Menten",
        8..=10 => "inhibited Michaelis-Menten",
        _ => "unknown",
    };
    let mut refused = kinds.to_vec();
    refused.retain(|&kind| kind > LIKE_PAIR && (kind != STEP_SOURCE || has_lattice));
    refused.sort_unstable();
    refused.dedup();
    let mut causes =
        Vec::from_iter(refused.iter().take(8).map(|&kind| format!("reactions of type {kind} ({})", name(kind))));
    if network.dataset("ReactionRateNoise")?.is_some() {
        let noise = reader.reals(&shaped(network, "ReactionRateNoise", &[kinds.len(), 2])?)?;
        if noise.iter().step_by(2).any(|&variance| variance > 0.0) {
            causes.push("fluctuating rates".to_owned());
        }
    }
    if causes.is_empty() {
        return Ok(());
    }
    Err(network
        .fault(format!("these are not supported: {}; a well-mixed TOML model can have any `law`", causes.join(", "))))
}

fn columns(reader: &mut Reader<'_>, network: &Group, name: &str, shape: [usize; 2]) -> Result<Vec<Column>> {
    let matrix = shaped(network, name, &shape)?;
    let (mut numbers, mut columns, mut entries) = (matrix.numbers(), vec![Vec::new(); shape[1]], 0);
    for species in 0..shape[0] as u32 {
        for (reaction, column) in columns.iter_mut().enumerate() {
            let value = numbers.next()?.re;
            if value == 0.0 {
                continue;
            }
            entries += 1;
            if value.fract() != 0.0 || value.abs() > MOST_COPIES.into() {
                return Err(matrix.fault(format!("{value} is not a whole number of up to {MOST_COPIES} copies")));
            }
            if entries > MOST_ENTRIES {
                return Err(matrix.fault(format!("the entries that are not 0 are past the limit of {MOST_ENTRIES}")));
            }
            reader.note([species.into(), reaction as u64, value.to_bits()]);
            column.push((species, value as i32));
        }
    }
    Ok(columns)
}

/// One reaction as the file has it.
struct Stored<'a> {
    kind: u64,
    constants: &'a [f64],
    /// The net change in each species, so a catalyst has none.
    changes: &'a Column,
    /// A 1 for each species that its rate depends on.
    needs: &'a Column,
}

impl Stored<'_> {
    fn add_to(&self, model: &mut Model, regions: &[&str]) -> Result<()> {
        let needed = Vec::from_iter(self.needs.iter().filter(|&&(_, mark)| mark == 1).map(|&(species, _)| species));
        let expected = if self.kind < LIKE_PAIR { self.kind as usize } else { 1 };
        if needed.len() != expected {
            let (kind, found) = (self.kind, needed.len());
            return Err(Error::invalid(format!("type {kind} depends on {expected} species, and this has {found}")));
        }
        let left: Side = match self.kind {
            STEP_SOURCE => {
                self.changes.iter().filter(|one| one.1 < 0).map(|&(kind, by)| (kind, by.unsigned_abs())).collect()
            }
            LIKE_PAIR => [(needed[0], 2)].into(),
            _ => needed.iter().map(|&species| (species, 1)).collect(),
        };
        let mut right = left.clone();
        for &(species, change) in self.changes {
            let lacks =
                || Error::invalid(format!("it uses up more {} than it depends on", model.species()[species as usize]));
            let copies = right.entry(species).or_default();
            *copies = copies.checked_add_signed(change).ok_or_else(lacks)?;
        }
        right.retain(|_, copies| *copies > 0);
        let text = format!("{} -> {}", spell(model, &left), spell(model, &right));
        if self.kind == STEP_SOURCE {
            let is_below = Formula::leaf(Leaf::Count(needed[0])).with(Operation::Less, self.constants[0].round());
            return model.add_law(
                text.trim(),
                [&left, &right],
                &is_below.select(self.constants[1], self.constants[2]),
                false,
            );
        }
        let equation = Equation::new(text.trim(), &left, &right)?;
        let constant = check_not_negative("its constant", self.constants[0])?;
        // Here no regions would mean all.
        let rate = if regions.is_empty() { 0.0 } else { constant * rate_per_constant(model, &equation.reactants) };
        model.add_equation(equation, rate, if model.lattice.is_some() { regions } else { &[] }).map(drop)
    }
}

/// What a constant of Lattice Microbes is multiplied by to give the rate of a reaction of these reactants, in ascending order.
pub(in crate::lattice::files) fn rate_per_constant(model: &Model, reactants: &[u32]) -> f64 {
    let per_molar =
        model.particles_per_molar.unwrap_or(1.0) * model.lattice.map_or(1, |lattice| lattice.sites()) as f64;
    // Its well-mixed solvers count each set of like reactants once, and those on a lattice in every order.
    let alike = reactants.chunk_by(|one, other| one == other).filter(|_| model.lattice.is_none());
    let orders: usize = alike.flat_map(|copies| 1..=copies.len()).product();
    let factor =
        if reactants.is_empty() { 1.0 / per_molar } else { reactants[1..].iter().map(|_| per_molar).product() };
    factor / orders as f64
}

fn spell(model: &Model, side: &Side) -> String {
    let term = |(&species, &copies): (&u32, &u32)| {
        let name = &model.species()[species as usize];
        if copies == 1 { name.clone() } else { format!("{copies} {name}") }
    };
    Vec::from_iter(side.iter().map(term)).join(" + ")
}
