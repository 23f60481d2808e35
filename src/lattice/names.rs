//! The names of a model's species and regions.

use std::collections::BTreeMap;

use crate::error::check_limit;
use crate::{Error, Result};

/// The names of one kind of thing, numbered in order.
#[derive(Clone, Debug)]
pub(super) struct Names {
    kind: &'static str,
    list: Vec<String>,
    numbers: BTreeMap<String, usize>,
}

impl Names {
    const LONGEST: usize = 256;

    pub(super) fn new(kind: &'static str) -> Self {
        Self { kind, list: Vec::new(), numbers: BTreeMap::new() }
    }

    /// Whether a name may have this character after its first.
    pub(super) fn allows(character: char) -> bool {
        character.is_alphanumeric() || "_-.:'*".contains(character)
    }

    /// A name needs no quoting in an equation, a CSV file or XML, and is no formula to a spreadsheet.
    pub(super) fn add(&mut self, name: &str, most: usize) -> Result<usize> {
        let kind = self.kind;
        check_limit(format_args!("bytes in the name of a {kind}"), name.len() as u64, Self::LONGEST as u64)?;
        let is_plain =
            name.starts_with(|first: char| first.is_alphabetic() || first == '_') && name.chars().all(Self::allows);
        if !is_plain {
            return Err(Error::invalid(format!(
                "{name:?} cannot name a {kind}: start with a letter or _, and go on with letters, digits and _ - . : ' *"
            )));
        }
        if self.numbers.contains_key(name) {
            return Err(Error::invalid(format!("there is already a {kind} named `{name}`")));
        }
        check_limit(format_args!("{kind} names in a model"), self.list.len() as u64 + 1, most as u64)?;
        self.numbers.insert(name.to_owned(), self.list.len());
        self.list.push(name.to_owned());
        Ok(self.list.len() - 1)
    }

    pub(super) fn all(&self) -> &[String] {
        &self.list
    }

    pub(super) fn find(&self, name: &str) -> Result<usize> {
        self.numbers.get(name).copied().ok_or_else(|| {
            let hint = match self.list.iter().find(|known| known.eq_ignore_ascii_case(name)) {
                Some(alike) => format!("; did you mean `{alike}`?"),
                None if (1..=12).contains(&self.list.len()) => format!("; the model has {}", self.list.join(", ")),
                None => String::new(),
            };
            Error::invalid(format!("unknown {} `{name}`{hint}", self.kind))
        })
    }
}
