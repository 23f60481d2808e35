//! Which methods and preconditioners to try, and in what order.

use super::Preconditioning::{self, Amg, Direct, Ic0, Ilu0, Jacobi, None as Plain, PairwiseAmg, Qr, Spike};
use super::fit;
use super::survey::{Diagonal, Survey};
use crate::solve::Method;

/// From this many rows on, multigrid repays its set-up, and factoring a band is costly.
const LARGE: usize = 50_000;

/// A system with no more unknowns than this is factored at once.
const SMALL: usize = 2000;

/// A fit with no more columns and numbers than these is factored at once.
const FEW_COLUMNS: usize = 64;
const FEW_NUMBERS: usize = 1 << 24;

/// One way to solve: a method, a preconditioner and a precision.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Plan {
    pub(super) method: Method,
    pub(super) preconditioning: Preconditioning,
    pub(super) mixed: bool,
    /// Whether the preconditioner is a factorisation of the whole matrix.
    pub(super) is_exact: bool,
}

impl Plan {
    /// Whether it is the sparse factorisation of the whole matrix, or for a fit that of AᴴA.
    pub(super) fn is_direct(self) -> bool {
        self.is_exact && self.preconditioning == Direct
    }

    /// The iterations that may fail to halve the residual before another plan is tried. With a weak preconditioner,
    /// a change takes about √rows of them to cross a 2D mesh. CG gains on the error even while its residual stands still.
    pub(super) fn patience(self, rows: usize) -> usize {
        if self.preconditioning == Amg || self.is_exact {
            return 50;
        }
        (2 * rows.isqrt()).max(if self.method.is(Method::CG) { 1000 } else { 100 })
    }
}

/// What the plans depend on, apart from the matrix's values.
#[derive(Clone, Copy)]
pub(super) struct Circumstances {
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// Several ranks cannot factor the whole matrix.
    pub(super) is_on_one_device: bool,
    /// Whether the caller named a format, and so wants to iterate in it.
    pub(super) has_format: bool,
    /// What the caller has fixed.
    pub(super) method: Option<Method>,
    pub(super) preconditioning: Option<Preconditioning>,
}

/// The pairs to try for a least-squares problem. Dense factors come first where they cost little, or
/// where heavy rows would hide the error of plain iterations.
pub(super) fn for_least_squares(circumstances: Circumstances, has_uneven_rows: bool) -> Vec<(Method, Preconditioning)> {
    let Circumstances { rows, columns, is_on_one_device, method, preconditioning, .. } = circumstances;
    let may_factor = method.is_none() && is_on_one_device;
    let choices = match preconditioning {
        Some(given) => vec![given],
        None if !may_factor || columns == 0 => vec![Plain],
        None if columns > fit::MOST_COLUMNS && rows < columns => vec![Plain],
        None if columns > fit::MOST_COLUMNS => vec![Plain, Direct],
        None if (columns <= FEW_COLUMNS || has_uneven_rows) && rows * columns <= FEW_NUMBERS => vec![Qr, Plain],
        None => vec![Plain, Qr],
    };
    choices.into_iter().map(|preconditioning| (Method::LSQR, preconditioning)).collect()
}

/// The pairs to try for a square system, within what the caller has fixed.
pub(super) fn for_square(circumstances: Circumstances, survey: Survey) -> Vec<(Method, Preconditioning)> {
    let Circumstances { rows, is_on_one_device, has_format, method, preconditioning, .. } = circumstances;
    let is_large = rows >= LARGE;
    match (method, preconditioning) {
        _ if !survey.is_finite => vec![(method.unwrap_or(Method::GMRES), Plain)],
        (Some(method), Some(preconditioning)) => vec![(method, preconditioning)],
        (Some(method), None) => preconditioners_for(method, survey, is_large).map(|choice| (method, choice)).collect(),
        (None, Some(given)) => methods_for(given, survey).into_iter().map(|method| (method, given)).collect(),
        (None, None) => {
            let mut plans = free_choice(survey, is_large);
            let is_first = !has_format && (rows <= SMALL || matches!(survey.diagonal, Diagonal::Gap(_)));
            if is_on_one_device {
                plans.insert(if is_first { 0 } else { plans.len() }, (Method::FGMRES, Direct));
            }
            plans.push((Method::BICGSTAB, Spike));
            plans
        }
    }
}

/// The iterative pairs that suit a square matrix, best first, when the caller has fixed nothing.
fn free_choice(
    survey @ Survey { is_hermitian, diagonal, .. }: Survey,
    is_large: bool,
) -> Vec<(Method, Preconditioning)> {
    let (is_full, looks_definite) = (!matches!(diagonal, Diagonal::Gap(_)), survey.looks_definite());
    let is_general = !is_hermitian;
    let choices = [
        (Method::CG, Amg, looks_definite && is_large),
        (Method::CG, Jacobi, looks_definite),
        (Method::CG, Ic0, looks_definite && is_large),
        (Method::MINRES, Jacobi, is_hermitian && diagonal == Diagonal::Positive && is_large),
        (Method::MINRES, Plain, is_hermitian && !looks_definite),
        (Method::BICGSTAB, Amg, is_general && diagonal.has_one_sign() && is_large),
        (Method::BICGSTAB, Jacobi, is_general && is_full),
        (Method::GMRES, Plain, is_general && !is_full),
        (Method::GMRES, Ilu0, is_full && is_large && !looks_definite),
    ];
    choices
        .into_iter()
        .filter_map(|(method, preconditioning, suits)| suits.then_some((method, preconditioning)))
        .collect()
}

fn preconditioners_for(method: Method, survey: Survey, is_large: bool) -> impl Iterator<Item = Preconditioning> {
    let can_divide = match survey.diagonal {
        Diagonal::Positive => true,
        Diagonal::Negative => !method.is(Method::MINRES),
        Diagonal::Full => !method.needs_hermitian(),
        Diagonal::Gap(_) => false,
    };
    let choices = [
        (Amg, can_divide && survey.diagonal.has_one_sign() && is_large),
        (Jacobi, can_divide),
        (Ilu0, can_divide && !method.needs_hermitian()),
        (Plain, !can_divide),
    ];
    choices.into_iter().filter_map(|(preconditioning, suits)| suits.then_some(preconditioning))
}

fn methods_for(preconditioning: Preconditioning, survey: Survey) -> Vec<Method> {
    match preconditioning {
        Spike => vec![Method::BICGSTAB],
        Direct => vec![Method::FGMRES],
        PairwiseAmg if survey.looks_definite() => vec![Method::FLEXIBLE_CG, Method::FGMRES],
        PairwiseAmg => vec![Method::FGMRES],
        _ if preconditioning.is_factorisation() => vec![Method::GMRES],
        _ if !(survey.is_hermitian && preconditioning.keeps_symmetry()) => vec![Method::BICGSTAB, Method::GMRES],
        _ if survey.diagonal.has_one_sign() => vec![Method::CG, Method::GMRES],
        _ => vec![Method::MINRES, Method::GMRES],
    }
}
