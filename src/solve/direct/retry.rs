//! More careful factors, for a solve that has failed. They are tried in the order of [`Retry`], and the first that work are kept.

use super::host::HostMatrix;
use super::symmetry::Symmetry;
use super::{Analysis, Care, Direct, Factoring};
use crate::{Error, Result, Scalar};

impl<T: Scalar> Direct<T> {
    /// Other factors of the same matrix, unless they would be the same or cannot be made.
    pub(super) fn retry(&self, attempt: Retry) -> Result<Option<Self>> {
        let (options, own) = (self.options.clone().exact(), self.analysis().factoring());
        let analyse = |options, matches| Analysis::of(&HostMatrix::download(&self.matrix)?, options, matches);
        let (analysis, care) = match attempt {
            Retry::Perturbed if self.care == Care::Usual && own != Factoring::Cholesky => {
                (Ok(self.analysis().clone()), Care::Cautious)
            }
            Retry::Analysed if !self.has_own_analysis => (analyse(&options, false), Care::Usual),
            Retry::Matched
                if options.factoring.is_none_or(|given| given == Factoring::Lu)
                    && self.analysis().0.moved.is_none() =>
            {
                (analyse(&options.clone().factoring(Factoring::Lu), true), Care::Usual)
            }
            _ => return Ok(None),
        };
        let has_own_analysis = self.has_own_analysis || attempt != Retry::Perturbed;
        match analysis.and_then(|analysis| Self::factored((&self.matrix, Symmetry::Known), &analysis, options, care)) {
            Ok(other) => Ok(Some(Self { has_own_analysis, ..other })),
            Err(Error::Limit { .. } | Error::OutOfMemory { .. } | Error::NonFinite { .. }) => Ok(None),
            Err(other) => Err(other),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Retry {
    /// With more pivots perturbed, which bounds the growth of the entries.
    Perturbed,
    /// With an analysis of these values, where it was of others.
    Analysed,
    /// By LU, with the largest entries moved onto the diagonal.
    Matched,
}
