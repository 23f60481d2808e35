//! The eigenvalue problem that owns its matrices.

use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;

use super::survey::{Kind, Survey};
use super::{EigenSettings, Modes, Which, choice, real};
use crate::io::{Symmetry, Triplets};
use crate::scalar::is_single;
use crate::solve::Progress;
use crate::solve::auto::ROUNDED_ASYMMETRY;
use crate::solve::krylov::Stopping;
use crate::sparse::{self, Csr};
use crate::{Error, Gpu, Result, Scalar};

/// K x = λ M x for sparse symmetric or Hermitian matrices, with the choice of method made for you.
///
/// Give each matrix whole, with both triangles. Mirrored entries are averaged, and may differ by 2e-5 times the largest
/// of their magnitudes and √|aᵢᵢ aⱼⱼ|. It borrows nothing, and it blocks, so a browser cannot use it.
///
/// ```
/// use lanework::io::Triplets;
/// use lanework::solve::{EigenProblem, EigenSettings};
///
/// let gpu = lanework::Gpu::open()?;
/// // Masses of 1 and 3 on the ends of a spring of 6
/// let k = Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[6.0f64, -6.0, -6.0, 6.0])?;
/// let m = Triplets::from_entries(2, 2, [(0, 0, 1.0), (1, 1, 3.0)])?;
/// let modes = EigenProblem::with_mass(&gpu, &k, &m)?.solve(&EigenSettings::new(2))?;
/// assert!(modes.is_zero[0] && (modes.values[1] - 8.0).abs() < 1e-10);
/// assert_eq!(modes.proof.map(|proof| proof.count), Some(2));
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct EigenProblem<T: Scalar> {
    pub(super) stiffness: Csr<T>,
    /// M, the geometric stiffness or the identity.
    pub(super) mass: Csr<T>,
    pub(super) survey: Survey,
}

impl<T: Scalar> EigenProblem<T> {
    /// A x = λ x.
    pub fn new(gpu: &Gpu, matrix: &Triplets<T>) -> Result<Self> {
        let (sorted, stiffness) = upload(gpu, "the matrix", matrix)?;
        let rows = matrix.rows();
        let identity = Triplets::from_entries(rows, rows, (0..rows).map(|row| (row, row, T::ONE)))?;
        Ok(Self { stiffness, mass: Csr::new(gpu, &identity)?, survey: Survey::of(Kind::Standard, &sorted, &identity)? })
    }

    /// K x = λ M x for a positive definite or semi-definite M. The eigenvalues are the squares of the angular frequencies.
    ///
    /// Rows with no mass have infinite eigenvalues, which are left out. A negative mass is refused, here or by `solve`.
    pub fn with_mass(gpu: &Gpu, stiffness: &Triplets<T>, mass: &Triplets<T>) -> Result<Self> {
        Self::of_pair(gpu, Kind::Mass, stiffness, ("the mass matrix", mass))
    }

    /// K x = λ G x for a positive definite K and any G. The eigenvalues are the load factors.
    ///
    /// Compression must make G positive. If your convention is (K + λ G) x = 0, negate it.
    pub fn buckling(gpu: &Gpu, stiffness: &Triplets<T>, geometric: &Triplets<T>) -> Result<Self> {
        Self::of_pair(gpu, Kind::Buckling, stiffness, ("the geometric stiffness matrix", geometric))
    }

    fn of_pair(gpu: &Gpu, kind: Kind, stiffness: &Triplets<T>, (name, mass): (&str, &Triplets<T>)) -> Result<Self> {
        let [own, other] = [mass, stiffness].map(|matrix| format!("{} x {}", matrix.rows(), matrix.columns()));
        if own != other {
            return Err(Error::shape(format!("{name} is {own}, but the stiffness matrix is {other}")));
        }
        let ((k, stiffness), (m, mass)) = (upload(gpu, "the stiffness matrix", stiffness)?, upload(gpu, name, mass)?);
        Ok(Self { stiffness, mass, survey: Survey::of(kind, &k, &m)? })
    }

    /// Finds the eigenvalues and their vectors, and blocks until it is done.
    ///
    /// | Error | Cause |
    /// |---|---|
    /// | [`InvalidArgument`](Error::InvalidArgument) | There are fewer finite eigenvalues, or a matrix is not definite as it must be |
    /// | [`Singular`](Error::Singular) | K and M have a null vector in common |
    /// | [`NotConverged`](Error::NotConverged) | The tolerance was not met, or a value that inertia shows was not found |
    pub fn solve(&self, settings: &EigenSettings) -> Result<Modes<T>> {
        self.solve_with_progress(settings, |_| ControlFlow::Continue(()))
    }

    /// [`solve`](Self::solve), with a function that is called after each iteration. `Break` gives [`Error::NotConverged`] with
    /// [`Status::Cancelled`](crate::solve::Status::Cancelled). Factorisations have [their own](field@EigenSettings::direct).
    pub fn solve_with_progress(
        &self,
        settings: &EigenSettings,
        on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Modes<T>> {
        self.check(settings)?;
        let EigenSettings { tolerance, max_iterations, .. } = *settings;
        let stopping =
            Stopping { tolerance, max_iterations, on_progress: Some(Box::new(on_progress)), ..Stopping::default() };
        stopping.tolerance::<T>()?;
        choice::solve(self, settings, stopping)
    }

    fn check(&self, &EigenSettings { count, which, near, .. }: &EigenSettings) -> Result<()> {
        let (most, massive) = (self.rows().min(EigenSettings::MOST), self.survey.massive_rows());
        let largest = if is_single::<T>() { f32::MAX.into() } else { f64::MAX };
        Err(Error::invalid(match near {
            _ if !(1..=most).contains(&count) => {
                format!("{count} eigenvalues were asked for, but the count must be from 1 to {most}")
            }
            _ if massive == 0 => "the mass matrix is zero, so no eigenvalue is finite".into(),
            _ if count > massive => {
                format!(
                    "{count} eigenvalues were asked for, but at most {massive} are finite: the other rows have no mass"
                )
            }
            Some(shift) if shift.is_nan() || shift.abs() > largest => {
                format!("the shift is {shift:e}, but it must be finite in this precision")
            }
            Some(_) if which == Which::Largest => {
                "ask for the largest eigenvalues or those near a shift, not both".into()
            }
            _ if which == Which::Largest && self.survey.kind == Kind::Buckling => {
                "buckling has no largest load factor; ask for the smallest, or those near a shift".into()
            }
            _ => return Ok(()),
        }))
    }

    /// The number of unknowns.
    pub fn rows(&self) -> usize {
        self.stiffness.rows()
    }

    pub(super) fn gpu(&self) -> &Gpu {
        self.stiffness.gpu()
    }
}

/// Checks a matrix, and gives its sorted entries and its Hermitian part.
fn upload<'a, T: Scalar>(gpu: &Gpu, name: &str, matrix: &'a Triplets<T>) -> Result<(Cow<'a, Triplets<T>>, Csr<T>)> {
    crate::operator::check_square("an eigenvalue problem", matrix.rows(), matrix.columns())?;
    sparse::check_declared_size::<T>(gpu, (matrix.rows(), matrix.columns()), matrix.entries())?;
    let sorted =
        matrix.checked_and_sorted().map_err(|error| Error::NonFinite { message: format!("{name}: {error}") })?;
    let given = Csr::new(gpu, &sorted)?;
    if sorted.find_asymmetry(Symmetry::Hermitian, 0.0).is_none() {
        return Ok((sorted, given));
    }
    if let Some((row, column)) = sorted.find_asymmetry(Symmetry::Hermitian, ROUNDED_ASYMMETRY) {
        let kind = if T::COMPLEX { "Hermitian" } else { "symmetric" };
        return Err(Error::invalid(format!(
            "{name} is not {kind} at entry ({row}, {column}), counting from 0; give both its triangles"
        )));
    }
    Ok((sorted, given.add(real(0.5), real(0.5), &given.adjoint()?)?))
}

impl<T: Scalar> fmt::Debug for EigenProblem<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EigenProblem")
            .field("kind", &self.survey.kind)
            .field("rows", &self.rows())
            .finish_non_exhaustive()
    }
}
