//! The names of species and regions, which Lattice Microbes leaves free and may leave out.

use std::collections::HashSet;

use super::super::COLUMNS;
use super::reading::Reader;
use crate::Result;
use crate::io::hdf5::Group;
use crate::io::text::quote;
use crate::lattice::names::Names;

/// With what is added, a name stays within the model's 256 bytes.
const MOST_CHARACTERS: usize = 60;
const MOST_LISTED: usize = 12;

pub(super) fn species(reader: &mut Reader<'_>, parameters: &Group, count: usize) -> Result<Vec<String>> {
    let given = match parameters.dataset("SpeciesNames")? {
        Some(names) if names.len() == count as u64 => names.strings()?,
        Some(names) => return Err(names.fault(format!("there are {} names for {count} species", names.len()))),
        None => listed(reader, parameters, "speciesNames", count)?,
    };
    Ok(plain(reader, &given, (1..=count).map(|number| format!("species{number}"))))
}

pub(super) fn regions(reader: &mut Reader<'_>, parameters: &Group, count: usize) -> Result<Vec<String>> {
    let given = listed(reader, parameters, "siteTypeNames", count)?;
    Ok(plain(reader, &given, (0..count).map(|number| format!("type{number}"))))
}

/// The names in an attribute, if it has one for each.
fn listed(reader: &mut Reader<'_>, parameters: &Group, attribute: &str, count: usize) -> Result<Vec<String>> {
    let Some(list) = reader.text(parameters, attribute)? else { return Ok(Vec::new()) };
    let names = Vec::from_iter(list.split(',').map(|name| name.trim().to_owned()));
    if names.len() == count {
        return Ok(names);
    }
    reader.warnings.push(format!("{attribute} has {} names and not {count}, so numbers stand for them", names.len()));
    Ok(Vec::new())
}

/// Names that a model accepts: those that are given, changed as little as need be, or else the `numbered` ones.
fn plain(reader: &mut Reader<'_>, given: &[String], numbered: impl Iterator<Item = String>) -> Vec<String> {
    if given.is_empty() {
        return numbered.collect();
    }
    // A name that needs no change is never given to another.
    let (mut taken, mut names) =
        (HashSet::from(COLUMNS.map(String::from)), Vec::from_iter(given.iter().map(|old| allowed(old))));
    let is_kept = Vec::from_iter(names.iter().zip(given).map(|(name, old)| name == old && taken.insert(name.clone())));
    let mut changes = Vec::new();
    for (number, name) in names.iter_mut().enumerate() {
        if !is_kept[number] {
            while !taken.insert(name.clone()) {
                *name += &format!("_{number}");
            }
            changes.push(format!("{} is {name}", quote(&given[number])));
        }
        reader.crc.update(name.as_bytes());
    }
    if !changes.is_empty() {
        let more = if changes.len() > MOST_LISTED { ", and so on; all keep their order" } else { "" };
        changes.truncate(MOST_LISTED);
        reader.warnings.push(format!("some names are changed in the results: {}{more}", changes.join(", ")));
    }
    names
}

fn allowed(name: &str) -> String {
    let length = if name.len() < 4 * MOST_CHARACTERS { name.len() } else { MOST_CHARACTERS };
    let name = String::from_iter(name.chars().take(length).map(|one| if Names::allows(one) { one } else { '_' }));
    if name.starts_with(|first: char| first.is_alphabetic() || first == '_') { name } else { format!("_{name}") }
}
