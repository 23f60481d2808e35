//! The automatic choice of a solver, for a matrix that is spread over ranks.

use super::matrix::Contents;
use super::{BlockJacobi, Matrix, Multigrid, MultigridOptions};
use crate::io::Entry;
use crate::solve::auto::{Operators, Request, Subject, Survey, largest_entry, scale_for, scaled_and_rounded};
use crate::solve::units::Units;
use crate::solve::{AmgOptions, Auto, Preconditioning, SpikeReport};
use crate::sparse::Format;
use crate::{Error, Gpu, Operator, Result, Scalar};

impl<T: Scalar> Matrix<T> {
    /// A solver that picks its method and preconditioner, and falls back, alike on every rank. Solving is collective.
    ///
    /// [`Preconditioning::Amg`] is [`Multigrid`]. Any other is [`BlockJacobi`], which beyond plain Jacobi gets a coarse
    /// correction if the matrix is Hermitian with a diagonal of one sign.
    pub fn auto(&self) -> Auto<'_, T> {
        if self.cluster().size() == 1 { Auto::new(self.block()) } else { Auto::of(self) }
    }

    fn surveyed(&self, units: Option<&Units>) -> Result<Survey> {
        self.cluster().together(|| Survey::of(self, self.block(), units))
    }

    fn preconditioner(&self, request: Request<'_, T>, spike: &mut Option<SpikeReport>) -> Result<Box<dyn Operator<T>>> {
        let mut options = MultigridOptions::new();
        if let Some(null_space) = request.null_space {
            options = options.null_space(null_space);
        }
        if request.preconditioning == Preconditioning::Amg {
            return Ok(Box::new(Multigrid::with(self, options)?));
        }
        // The whole matrix's null space is not that of a rank's block.
        let local = Request { null_space: None, multigrid: AmgOptions::new(), ..request };
        let blocks = BlockJacobi::new(self, |block| {
            let built = local.build(block)?;
            *spike = built.spike_report();
            Ok(built.into_operator())
        })?;
        let is_corrected = local.preconditioning != Preconditioning::Jacobi && self.surveyed(None)?.looks_definite();
        Ok(Box::new(if is_corrected { blocks.corrected(Multigrid::with(self, options)?)? } else { blocks }))
    }
}

impl<T: Scalar> Subject<T> for Matrix<T> {
    type Stored = Self;
    type Inverse = Box<dyn Operator<T>>;
    type Single = Matrix<T::Single>;

    fn gpu(&self) -> &Gpu {
        self.gpu()
    }

    fn shape(&self) -> (usize, usize) {
        self.shape()
    }

    fn survey(&self, units: &Units) -> Result<Survey> {
        self.surveyed(Some(units))
    }

    fn operators(&self, request: Request<'_, T>) -> Result<Operators<T, Self>> {
        if request.deflation.is_some() {
            return Err(Error::invalid("deflation needs the matrix on one device; on several ranks, use amg"));
        }
        let matrix = self.convert(request.storage)?;
        let adjoint = request.is_least_squares().then(|| self.adjoint()).transpose()?;
        let (mut preconditioner, mut spike) = (None, None);
        if request.preconditioning != Preconditioning::None {
            let normal = adjoint.as_ref().map(|adjoint| self.cluster().together(|| adjoint.multiply(self)));
            preconditioner = Some(normal.transpose()?.as_ref().unwrap_or(&matrix).preconditioner(request, &mut spike)?);
        }
        let adjoint = adjoint.map(|adjoint| adjoint.convert(Format::Auto)).transpose()?;
        Ok(Operators {
            format: matrix.format(),
            matrix,
            adjoint,
            preconditioner,
            spike,
            multigrid: None,
            dependent_columns: 0,
        })
    }

    fn in_single_precision(&self) -> Result<(Self::Single, f64)> {
        let Contents { cluster, rows, columns, block, border, .. } = &*self.contents;
        cluster.together(|| {
            let sizes = border.iter().map(|entry| entry.value.to_complex().norm());
            let mut largest = [sizes.fold(largest_entry(block)?, f64::max)];
            cluster.reduce(&mut largest, f64::max)?;
            let scale = scale_for(largest[0]);
            let round = |&Entry { row, column, value }: &Entry<T>| {
                let value = value.to_complex() * scale;
                Entry { row, column, value: T::Single::from_parts(value.re, value.im) }
            };
            let (block, border) = (scaled_and_rounded(block, scale)?, border.iter().map(round).collect());
            Ok((Matrix::assemble(cluster, (rows.clone(), columns.clone()), block, border)?, scale))
        })
    }
}
