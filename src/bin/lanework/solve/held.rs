//! The matrix and the vectors of a solve, on one device or spread over ranks.

use std::ops::ControlFlow;
use std::time::Instant;

use lanework::cluster::{self, Cluster};
use lanework::solve::{Algorithm, Details, LinearSystem, NullSpace, Progress, Report, Settings};
use lanework::sparse::Csr;
use lanework::{Array, Error, Operator, Scalar};

use super::multigrid::Mesh;
use super::system;
use super::vectors::{Columns, VectorFiles, Vectors};
use crate::context::Context;
use crate::outcome::Failure;
use crate::source::{Opened, Source};

enum Held<T: Scalar> {
    Whole(Csr<T>),
    Spread(cluster::Matrix<T>),
}

/// The inputs on the device.
pub struct Problem<T: Scalar> {
    a: Held<T>,
    b: Array<T>,
    x: Array<T>,
    null_space: Option<NullSpace<T>>,
    mesh: Option<Mesh<T>>,
    /// The number of right-hand sides.
    pub count: usize,
    /// When the files had been read.
    pub start: Instant,
}

pub struct Solved<T> {
    pub outcome: lanework::Result<Report>,
    pub details: Details,
    /// This process's share of each solution.
    pub x: Array<T>,
    /// Where the matrix is not Hermitian, if a method that needs that has failed on one device.
    pub asymmetry: Option<String>,
}

impl<T: Scalar> Problem<T> {
    /// On ranks, each reads its own rows of the matrix, and rank 0 deals out the vectors.
    pub fn load(source: &Source, matrix: Opened, files: VectorFiles, context: &Context) -> Result<Self, Failure> {
        let Some(cluster) = &context.cluster else {
            let matrix = system::load_matrix::<T>(source, matrix, context)?;
            let vectors = files.read((matrix.rows(), matrix.columns()), context)?;
            let (gpu, start) = (context.gpu()?, Instant::now());
            return Self::upload(Held::Whole(Csr::new(gpu, &matrix)?), vectors, start, context);
        };
        let own_rows = system::load_share::<T>(source, matrix, context, cluster)?;
        let (gpu, start) = (context.gpu()?, Instant::now());
        let a = cluster::Matrix::new(cluster, gpu, &own_rows)?;
        drop(own_rows);
        let whole = if context.is_first() { files.read(a.shape(), context)? } else { Vectors::none() };
        let own = Vectors {
            rhs: deal(cluster, whole.rhs, a.rows())?,
            guess: deal(cluster, whole.guess, a.columns())?,
            null_space: deal(cluster, whole.null_space, a.columns())?,
            mesh: None,
        };
        Self::upload(Held::Spread(a), own, start, context)
    }

    fn upload(a: Held<T>, vectors: Vectors<T>, start: Instant, context: &Context) -> Result<Self, Failure> {
        let (Vectors { rhs, guess, null_space, mesh }, gpu) = (vectors, context.gpu()?);
        let operator: &dyn Operator<T> = match &a {
            Held::Whole(a) => a,
            Held::Spread(a) => a,
        };
        let (count, width) = (rhs.count.max(1), operator.columns());
        let b = if rhs.count > 0 { gpu.upload(&rhs.values)? } else { system::times_ones(gpu, operator)? };
        let x = if guess.count > 0 { gpu.upload(&guess.values)? } else { gpu.zeros(count * width)? };
        let null_space = match (null_space, &context.cluster) {
            (Columns { count: 0, .. }, _) => None,
            (Columns { values, .. }, None) => Some(NullSpace::new(width, &gpu.upload(&values)?)?),
            (Columns { count, values }, Some(cluster)) => {
                Some(NullSpace::distributed(width, count, &gpu.upload(&values)?, cluster)?)
            }
        };
        Ok(Self { a, b, x, null_space, mesh, count, start })
    }

    /// The rows, the columns and the entries of the whole matrix.
    pub fn size(&self) -> (usize, usize, usize) {
        match &self.a {
            Held::Whole(a) => (a.rows(), a.columns(), a.entries()),
            Held::Spread(a) => (a.shape().0, a.shape().1, a.entries() as usize),
        }
    }

    pub fn solve(
        self,
        method: Algorithm,
        settings: Settings,
        on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Solved<T>, Failure> {
        let Self { a, b, mut x, null_space, mesh, count, .. } = self;
        let needs_hermitian = matches!(method, Algorithm::Iterative(method) if method.needs_hermitian());
        let mut asymmetry = None;
        let (outcome, details) = match a {
            Held::Whole(a) => {
                let mut system = LinearSystem::new(a, settings)?;
                system.set_null_space(null_space)?;
                if let Some(mesh) = mesh {
                    mesh.describe(&mut system)?;
                }
                let outcome = system.solve_with_progress(&b, &mut x, on_progress);
                if needs_hermitian && matches!(outcome, Err(Error::NotConverged { .. })) {
                    // The report matters more than this hint, so a failed download doesn't replace it.
                    asymmetry = system.matrix().to_triplets().ok().as_ref().and_then(system::describe_asymmetry);
                }
                (outcome, system.details().clone())
            }
            Held::Spread(a) => {
                let mut auto = a.auto().settings(settings).on_progress(on_progress);
                if let Some(null_space) = &null_space {
                    auto = auto.null_space(null_space);
                }
                (auto.solve_columns(count, &b, &mut x), auto.details().clone())
            }
        };
        Ok(Solved { outcome, details, x, asymmetry })
    }
}

/// The `index`th of `count` vectors that lie one after another.
fn column<T>(values: &[T], index: usize, count: usize) -> &[T] {
    let length = values.len() / count;
    &values[index * length..][..length]
}

/// Gives each rank its `own` number of elements of each of rank 0's vectors.
fn deal<T: Scalar>(cluster: &Cluster, whole: Columns<T>, own: usize) -> lanework::Result<Columns<T>> {
    let (lengths, count) = (cluster.gather(&[own])?.concat(), cluster.broadcast(&[whole.count])?[0]);
    let mut shares = vec![Vec::new(); lengths.len()];
    for index in 0..whole.count {
        let mut rest = column(&whole.values, index, count);
        for (share, &length) in shares.iter_mut().zip(&lengths) {
            share.extend_from_slice(rest.split_off(..length).unwrap_or_default());
        }
    }
    Ok(Columns { count, values: cluster.scatter(&Vec::from_iter(shares.iter().map(Vec::as_slice)))? })
}

/// The whole of `count` solutions, on the process that writes them.
pub fn collect<T: Scalar>(x: &Array<T>, count: usize, context: &Context) -> lanework::Result<Vec<T>> {
    let Some(cluster) = &context.cluster else { return x.to_vec() };
    let (shares, mut whole) = (cluster.gather(&x.to_vec()?)?, Vec::new());
    for index in 0..count {
        for share in &shares {
            whole.extend_from_slice(column(share, index, count));
        }
    }
    Ok(whole)
}
