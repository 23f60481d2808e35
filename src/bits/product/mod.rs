//! Products over GF(2) and the Boolean semiring: the options, and their checks.

pub(super) mod cubic;
mod passes;
mod sections;
pub(super) mod strassen;
pub(super) mod survey;
pub(super) mod tables;
mod tensor;

use std::ops::{Bound, RangeBounds};

pub(super) use sections::strip_width;

use super::BitMatrix;
use super::block::Source;
use super::place::{Operation, Placement};
use crate::gpu::resolve;
use crate::{Error, Gpu, Recorder, Result};

/// What adding two bits means. Multiplying them is AND in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Semiring {
    /// 1 + 1 = 0.
    Gf2,
    /// 1 + 1 = 1.
    Boolean,
}

impl Semiring {
    /// The values of a shader's `$semiring`.
    const NAMES: [&str; 2] = ["gf2", "boolean"];

    fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
enum Method {
    Automatic,
    Cubic,
    FourRussians { k: usize },
}

/// How an operand is read.
#[derive(Clone, Copy, Debug, Default)]
struct Reading {
    transposed: bool,
    upper: bool,
}

impl Reading {
    fn shape(self, block: Source<'_>) -> (usize, usize) {
        let (rows, columns) = (block.area.rows, block.area.columns);
        if self.transposed { (columns, rows) } else { (rows, columns) }
    }
}

/// A matrix product C = A B or C += A B, of any shape. It is recorded, and its kernels are chosen from the shape and
/// from the number of ones in each row of A.
///
/// ```
/// use lanework::bits::{BitMatrix, HostBitMatrix, Product, Semiring};
///
/// let gpu = lanework::Gpu::open()?;
/// let ones = BitMatrix::new(&gpu, &HostBitMatrix::from_words(1, 2, &[0b11])?)?;
/// let mut c = BitMatrix::zeros(&gpu, 1, 1)?;
/// for (semiring, expected) in [(Semiring::Boolean, 1), (Semiring::Gf2, 0)] {
///     let mut rec = gpu.record();
///     Product::new(semiring).transpose_b(true).multiply(&mut rec, &ones, &ones, &mut c)?;
///     rec.submit()?;
///     assert_eq!(c.count_ones()?, expected);
/// }
/// # Ok::<(), lanework::Error>(())
/// ```
///
/// # Which kernel runs
///
/// | For | Kernel |
/// |---|---|
/// | Up to 32 columns in C, and over 128 in A | Dot products with the rows of Bᵀ, by AND and a population count |
/// | Few rows, or a batch of small matrices | A sum of rows of B for each row of C, or dot products if B is given transposed |
/// | Rows of A with at most one entry in 64 set | The same sum of rows. The GPU counts each row's ones first, unless the product is small. |
/// | Other large products, at the CUDA tier | One-bit tensor cores |
/// | The rest | The Method of Four Russians |
///
/// A product over GF(2) with all sides of 32,768 or more also uses Strassen's method. That needs an A that was uploaded
/// or made at random, with a density of at least 1/32. It isn't done with a transpose, a triangle or a range of rows,
/// nor at the CUDA tier.
///
/// Scratch is at most the larger operand, or 1 MiB if that is more: the inner dimension is cut into passes until it
/// fits. A pass takes at least 128 columns of A, so an A that narrow can need more.
#[derive(Clone, Debug)]
#[must_use]
pub struct Product {
    semiring: Semiring,
    method: Method,
    a: Reading,
    b: Reading,
    rows: (Bound<usize>, Bound<usize>),
    items: usize,
    /// The share of ones in A, if the host knows it.
    density: Option<f32>,
}

impl Product {
    /// The plain product in a semiring.
    pub fn new(semiring: Semiring) -> Self {
        let (a, b) = Default::default();
        Self {
            semiring,
            method: Method::Automatic,
            a,
            b,
            rows: (Bound::Unbounded, Bound::Unbounded),
            items: 1,
            density: None,
        }
    }

    /// Whether to use the transpose of the matrix that is given for A.
    pub fn transpose_a(mut self, transposed: bool) -> Self {
        self.a.transposed = transposed;
        self
    }

    /// Whether to use the transpose of the matrix that is given for B.
    pub fn transpose_b(mut self, transposed: bool) -> Self {
        self.b.transposed = transposed;
        self
    }

    /// Whether to take A, after any transposing, as zero below its diagonal, and skip the tiles there.
    pub fn upper_a(mut self, upper: bool) -> Self {
        self.a.upper = upper;
        self
    }

    /// Whether to take B, after any transposing, as zero below its diagonal, and skip the tiles there.
    pub fn upper_b(mut self, upper: bool) -> Self {
        self.b.upper = upper;
        self
    }

    /// Computes only these rows of C, and leaves the others as they are.
    pub fn rows(mut self, rows: impl RangeBounds<usize>) -> Self {
        self.rows = (rows.start_bound().cloned(), rows.end_bound().cloned());
        self
    }

    /// Takes each of the three matrices as a [stack](BitMatrix::stack) of `count` equal ones, and multiplies them
    /// item by item. The other options apply to each item.
    pub fn batch(mut self, count: usize) -> Self {
        self.items = count;
        self
    }

    /// Uses a cubic kernel, whatever the shape.
    pub fn cubic(mut self) -> Self {
        self.method = Method::Cubic;
        self
    }

    /// Uses the Method of Four Russians with tables of 2ᵏ entries, whatever the shape.
    /// `k` is from 1 to 8, and is lowered to the device's [largest](Self::largest_k).
    pub fn four_russians(mut self, k: usize) -> Self {
        self.method = Method::FourRussians { k };
        self
    }

    /// The largest k whose tables fit in the device's workgroup memory: 8 with 32 KiB of it, and otherwise 7.
    pub fn largest_k(gpu: &Gpu) -> usize {
        tables::LARGE.largest_k(gpu)
    }

    /// Records C = A B.
    pub fn multiply(&self, rec: &mut Recorder<'_>, a: &BitMatrix, b: &BitMatrix, c: &mut BitMatrix) -> Result<()> {
        self.record(rec, [a, b], c, true)
    }

    /// Records C += A B.
    pub fn multiply_add(&self, rec: &mut Recorder<'_>, a: &BitMatrix, b: &BitMatrix, c: &mut BitMatrix) -> Result<()> {
        self.record(rec, [a, b], c, false)
    }

    fn record(&self, rec: &mut Recorder<'_>, [a, b]: [&BitMatrix; 2], c: &mut BitMatrix, clears: bool) -> Result<()> {
        if let Method::FourRussians { k: k @ (0 | 9..) } = self.method {
            return Err(Error::invalid(format!("k is {k}, but the Method of Four Russians takes 1 to 8")));
        }
        for (name, matrix) in [("A", a), ("B", b), ("C", c)] {
            matrix.words.view().check_on(rec.gpu(), name)?;
            if !matrix.rows().is_multiple_of(self.items) {
                let (rows, items) = (matrix.rows(), self.items);
                return Err(Error::shape(format!("{name} has {rows} rows, so it is not a stack of {items} matrices")));
            }
        }
        if self.items == 0 {
            return Ok(());
        }
        let product = Self { density: a.density, ..self.clone() };
        let (a, b, c) = (a.source().split(self.items), b.source().split(self.items), c.target().split(self.items));
        let ((rows, inner), (b_rows, columns)) = (self.a.shape(a), self.b.shape(b));
        if inner != b_rows {
            return Err(Error::shape(format!(
                "A is {rows} x {inner} and B is {b_rows} x {columns}, but B needs a row for each column of A"
            )));
        }
        if (c.area.rows, c.area.columns) != (rows, columns) {
            let (c_rows, c_columns) = (c.area.rows, c.area.columns);
            return Err(Error::shape(format!("C is {c_rows} x {c_columns}, but the product is {rows} x {columns}")));
        }
        let (range, mut c) = (resolve(self.rows, rows, "rows")?, c);
        if clears {
            Placement::new(Operation::Copy).zeros(rec, c.target().rows(range))?;
        }
        product.add_halved(rec, a, b, c)
    }
}
