//! Files that may hold several matrices and vectors, each with a name: MATLAB, PETSc, Harwell-Boeing and `numpy.savez`.
//!
//! A format lists its variables, and can go through the entries of any one. Choosing one and converting it happen here.

mod bytes;
mod choice;
mod collect;
mod source;

use std::sync::Arc;

use num_complex::Complex64;

pub(super) use bytes::{Bytes, Kind, NumberType};
pub(super) use source::{Seekable, Source};

use super::input::Origin;
use super::{Pick, Triplets};
use crate::{Result, Scalar};

/// A field of a struct counts as one.
const MOST_VARIABLES: usize = 10_000;

/// What is known of an array of numbers before its entries are read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outline {
    pub(super) rows: u64,
    pub(super) columns: u64,
    pub(super) is_sparse: bool,
    pub(super) is_complex: bool,
    pub(super) is_integer: bool,
    /// For a sparse matrix, the entries to make room for. The file's size must vouch for them.
    pub(super) room: u64,
}

pub(super) struct Variable {
    pub(super) name: String,
    /// `None` for anything but numbers along at most two axes.
    pub(super) outline: Option<Outline>,
}

/// Takes an entry's row and column, counted from 0, and its value. It refuses a place outside the matrix.
pub(super) type Sink<'a> = &'a mut dyn FnMut(u64, u64, Complex64) -> Result<()>;

/// An open file of some format.
pub(super) trait Container: Send + Sync {
    /// Hands `sink` the entries of the variable with this place in the list.
    fn visit(&self, index: usize, sink: Sink<'_>) -> Result<()>;
}

#[derive(Clone)]
pub(crate) struct Variables {
    /// It has the name that the user gave, if any.
    origin: Origin,
    list: Arc<[Variable]>,
    container: Arc<dyn Container>,
}

/// Fails if a file has too many variables.
pub(super) fn check_count(origin: &Origin, count: u64) -> Result<()> {
    if count > MOST_VARIABLES as u64 {
        return Err(origin.fault(None, format!("the file is past the limit of {MOST_VARIABLES} matrices and vectors")));
    }
    Ok(())
}

/// The names in a format that has none of its own: `b`, `b2`, `b3` and so on.
pub(super) fn numbered(letter: char, earlier: u64) -> String {
    if earlier == 0 { letter.into() } else { format!("{letter}{}", earlier + 1) }
}

impl Variables {
    pub(super) fn new(origin: &Origin, list: Vec<Variable>, container: impl Container + 'static) -> Self {
        Self { origin: origin.clone(), list: list.into(), container: Arc::new(container) }
    }

    /// Whether the matrix is complex, or the vector where no matrix is meant.
    pub(super) fn is_complex(&self) -> bool {
        self.choose_matrix().map_or_else(|_| self.is_complex_vector(), |chosen| chosen.outline.is_complex)
    }

    pub(super) fn is_complex_vector(&self) -> bool {
        self.choose_vector().is_ok_and(|chosen| chosen.outline.is_complex)
    }

    /// Whether the variable that would be read as a vector has one column or one row. If it has several, it becomes the
    /// variable that `triplets` reads. If no variable can be chosen this is true, so that reading the vector reports why.
    pub(super) fn holds_vector(&mut self) -> bool {
        let Ok(chosen) = self.choose_vector() else { return true };
        let is_vector = chosen.outline.is_vector();
        if !is_vector {
            self.origin.variable = Some(chosen.name.to_owned());
        }
        is_vector
    }

    /// The name of the vector that goes with the matrix, and this file with that name given.
    pub(super) fn right_hand_side(&self) -> Option<(String, Self)> {
        let (name, mut named) = (self.choose_right_hand_side()?.name.to_owned(), self.clone());
        named.origin.variable = Some(name.clone());
        Some((name, named))
    }

    pub(crate) fn triplets<T: Scalar>(&self) -> Result<Triplets<T>> {
        self.rows(&|rows| 0..rows)
    }

    pub(super) fn rows<T: Scalar>(&self, pick: Pick<'_>) -> Result<Triplets<T>> {
        let chosen = self.choose_matrix()?;
        chosen.outline.rows(&self.origin.member(chosen.name), pick, |sink| self.container.visit(chosen.index, sink))
    }

    pub(super) fn vector<T: Scalar>(&self) -> Result<Vec<T>> {
        let chosen = self.choose_vector()?;
        chosen.outline.vector(&self.origin.member(chosen.name), |sink| self.container.visit(chosen.index, sink))
    }
}
