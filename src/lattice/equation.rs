//! A reaction's equation, such as `2 A + B -> C`.

use std::collections::BTreeMap;

use super::names::Names;
use crate::{Error, Result};

/// The copies of each species on one side of an equation.
pub(super) type Side = BTreeMap<u32, u32>;

/// An equation by the numbers of its species.
#[derive(Clone, Debug)]
pub(super) struct Equation {
    pub(super) text: String,
    /// At most two, in ascending order.
    pub(super) reactants: Vec<u32>,
    /// The net change in each species that has one.
    pub(super) changes: Vec<(u32, i32)>,
}

/// Stands for a missing reactant.
pub(super) const NO_REACTANT: u32 = 0xffff;
/// Stands for the condition that there are two of the first.
pub(super) const AT_LEAST_TWO: u32 = 0xfffe;
pub(super) const MOST_COPIES: u32 = 1_000_000;

impl Equation {
    pub(super) fn parse(text: &str, species: &Names) -> Result<Self> {
        match parse_sides(text, species)? {
            ([left, right], false) => Self::new(text.trim(), &left, &right),
            _ => Err(Error::invalid(format!("write the two directions of `{text}` as two reactions"))),
        }
    }

    pub(super) fn new(text: &str, left: &Side, right: &Side) -> Result<Self> {
        let order = order(left);
        if order > 2 {
            return Err(Error::invalid(format!(
                "`{text}` is of order {order}, and only orders 0, 1 and 2 are supported; split it into steps"
            )));
        }
        let reactants = left.iter().flat_map(|(&species, &copies)| vec![species; copies as usize]).collect();
        Ok(Self { reactants, ..Self::net(text, left, right)? })
    }

    /// An equation of any order with only its changes, for a reaction that has a law.
    pub(super) fn net(text: &str, left: &Side, right: &Side) -> Result<Self> {
        for (side, verb) in [(right, "makes"), (left, "takes")] {
            if side.values().any(|&copies| copies > MOST_COPIES) {
                return Err(Error::invalid(format!("`{text}` {verb} more than {MOST_COPIES} copies of a species")));
            }
        }
        let mut changes: BTreeMap<_, _> = right.iter().map(|(&species, &copies)| (species, copies as i32)).collect();
        for (&species, &copies) in left {
            *changes.entry(species).or_default() -= copies as i32;
        }
        let changes = changes.into_iter().filter(|&(_, change)| change != 0).collect();
        Ok(Self { text: text.to_owned(), reactants: Vec::new(), changes })
    }

    /// The species that it makes more of.
    pub(super) fn products(&self) -> impl Iterator<Item = u32> {
        self.changes.iter().filter(|&&(_, change)| change > 0).map(|&(species, _)| species)
    }

    /// The particles on its left and on its right, in ascending order. Of those on the right, three stand for any more.
    pub(super) fn sides(&self) -> [Vec<u32>; 2] {
        let mut right = self.reactants.clone();
        for &(species, change) in &self.changes {
            let copies = right.iter().filter(|&&other| other == species).count() as i32 + change;
            right.retain(|&other| other != species);
            right.extend(std::iter::repeat_n(species, copies.clamp(0, 3) as usize));
        }
        right.sort_unstable();
        right.truncate(3);
        [self.reactants.clone(), right]
    }

    /// Both reactants in one word, as the kernels take them.
    ///
    /// ```text
    /// bits  0..16  the second
    /// bits 16..32  the first
    /// ```
    pub(super) fn key(&self) -> u32 {
        let reactant = |index| self.reactants.get(index).copied().unwrap_or(NO_REACTANT);
        reactant(0) << 16 | reactant(1)
    }
}

pub(super) fn order(side: &Side) -> u64 {
    side.values().map(|&copies| u64::from(copies)).sum()
}

/// The two sides of an equation, and whether its arrow points both ways.
pub(super) fn parse_sides(text: &str, species: &Names) -> Result<([Side; 2], bool)> {
    let split = |arrows: &[&str]| arrows.iter().find_map(|arrow| text.split_once(arrow));
    let both_ways = split(&["<-->", "<->", "<=>", "⇌", "⇄", "↔"]);
    let one_way = split(&[" -->", "->", "=>", "→", "⟶"]).filter(|_| !text.contains('<'));
    let missing = || Error::invalid(format!("`{text}` has no `->`; write an equation as `A + B -> C`"));
    let (left, right) = both_ways.or(one_way).ok_or_else(missing)?;
    Ok(([parse_side(left, species)?, parse_side(right, species)?], both_ways.is_some()))
}

fn parse_side(text: &str, species: &Names) -> Result<Side> {
    let mut side = Side::new();
    if ["", "0", "∅"].contains(&text.trim()) {
        return Ok(side);
    }
    for term in text.split('+').map(str::trim) {
        let name = term.trim_start_matches(|character: char| character.is_ascii_digit());
        let digits = &term[..term.len() - name.len()];
        let name = name.trim_start_matches(|character: char| character.is_whitespace() || character == '*');
        let copies = if digits.is_empty() { 1 } else { digits.parse().unwrap_or(u32::MAX) };
        if name.is_empty() || name.starts_with('.') || copies == 0 {
            return Err(Error::invalid(format!("`{}` is not a sum of terms such as `A` or `2 B`", text.trim())));
        }
        let sum = side.entry(species.find(name)? as u32).or_default();
        *sum = sum.saturating_add(copies);
    }
    Ok(side)
}
