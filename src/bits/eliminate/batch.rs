//! Many small eliminations at once, each in its own order of columns.

use std::fmt;

use super::panels::{Panel, Pivots};
use crate::bits::BitMatrix;
use crate::bits::arrange::{select_columns, select_rows};
use crate::bits::block::{Block, PACK_BITS};
use crate::{Error, Gpu, Recorder, Result, View};

/// The reduced echelon forms of a batch of matrices over GF(2), as decoders of LDPC and quantum codes need them.
///
/// It holds the results on the device, and can be used again and again. The work is recorded, and its scratch is
/// about twice the results.
///
/// ```
/// use lanework::bits::{BitMatrix, EchelonBatch, HostBitMatrix};
///
/// let gpu = lanework::Gpu::open()?;
/// let checks = BitMatrix::new(&gpu, &HostBitMatrix::from_words(2, 3, &[0b011, 0b110])?)?;
/// let orders = gpu.upload(&[0u32, 1, 2, 2, 1, 0])?;
/// let mut batch = EchelonBatch::new(&gpu, 2, 2, 3)?;
/// let mut rec = gpu.record();
/// batch.reduce_in_orders(&mut rec, &checks, &orders)?;
/// rec.submit()?;
/// assert_eq!(batch.pivots().to_vec()?, [0, 1, 2, 1]);
/// assert_eq!(batch.matrices().to_host()?.to_string(), "101\n011\n101\n110\n");
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct EchelonBatch {
    count: usize,
    rows: usize,
    matrices: BitMatrix,
    state: Pivots,
}

impl EchelonBatch {
    /// Room for `count` matrices of one shape.
    pub fn new(gpu: &Gpu, count: usize, rows: usize, columns: usize) -> Result<Self> {
        let matrices = BitMatrix::zeros(gpu, count.saturating_mul(rows), columns)?;
        Ok(Self { count, rows, matrices, state: Pivots::new(gpu, count, rows)? })
    }

    /// Records reducing each matrix of a [stack](BitMatrix::stack).
    pub fn reduce(&mut self, rec: &mut Recorder<'_>, matrices: &BitMatrix) -> Result<()> {
        let in_order = self.matrices.columns();
        self.record(rec, matrices, None, in_order)
    }

    /// Records reducing each matrix of a stack, or one matrix many times, taking pivots from the columns in each
    /// item's own order. Columns stay in their places.
    ///
    /// `orders` holds the same number of column indices for each item. A column that is not listed, such as a
    /// syndrome, gets the same row operations and no pivot. An index that repeats or is out of range is passed over.
    ///
    /// For ordered-statistics decoding, append each item's syndrome as a last column, and list the others by
    /// reliability. Row `i` of the result then gives the bit at `pivots[i]`. A one in a row with no pivot means that
    /// the syndrome is impossible.
    pub fn reduce_in_orders<'v>(
        &mut self,
        rec: &mut Recorder<'_>,
        matrices: &BitMatrix,
        orders: impl Into<View<'v, u32>>,
    ) -> Result<()> {
        let (orders, count) = (orders.into(), self.count);
        if !orders.len().is_multiple_of(count) {
            return Err(Error::shape(format!("{} indices do not divide into {count} orders", orders.len())));
        }
        orders.check_on(rec.gpu(), "the array of orders")?;
        self.record(rec, matrices, Some(orders), orders.len().checked_div(count).unwrap_or(0))
    }

    /// The stack of results. Row `i` of an item has its `i`th pivot, and the rows with none come last.
    pub fn matrices(&self) -> &BitMatrix {
        &self.matrices
    }

    /// The pivot column of each row of each item, or `u32::MAX` if it has none.
    pub fn pivots(&self) -> View<'_, u32> {
        self.state.columns.view()
    }

    /// The number of each item's pivots.
    pub fn ranks(&self) -> View<'_, u32> {
        self.state.ranks.view()
    }

    fn record(
        &mut self,
        rec: &mut Recorder<'_>,
        input: &BitMatrix,
        orders: Option<View<'_, u32>>,
        length: usize,
    ) -> Result<()> {
        let (count, rows, columns) = (self.count, self.rows, self.matrices.columns());
        let input = if orders.is_some() && (input.rows(), input.columns()) == (rows, columns) {
            input.source().repeated(count)
        } else {
            input.check_shape("the stack of matrices", count * rows, columns)?;
            input.source().split(count)
        };
        if self.matrices.source().area.is_empty() {
            return self.state.start(rec);
        }
        let mut work = Block::copy_of(rec, input)?;
        self.state.start(rec)?;
        for first in (0..length).step_by(PACK_BITS) {
            let part = first..length.min(first + PACK_BITS);
            let mut gathered = None;
            if let Some(orders) = orders {
                let panel = gathered.insert(Block::scratch(rec, count, rows, part.len())?);
                select_columns(rec, work.source(), orders.slice(first..)?, length, panel.target())?;
            }
            let bits = gathered.as_ref().map_or_else(|| work.source().columns(part), |panel| panel.source());
            let panel = Panel { bits, first_column: first, orders, candidates: 0..rows, reduces: true, lower: None };
            let unsettled = if orders.is_some() { 0 } else { first };
            self.state.eliminate(rec, panel)?.apply(rec, work.target().columns(unsettled..columns))?;
        }
        self.state.finish(rec)?;
        select_rows(rec, work.source(), self.state.row_order.view(), self.matrices.target().split(count))
    }
}

impl fmt::Debug for EchelonBatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EchelonBatch[{} of {} x {}]", self.count, self.rows, self.matrices.columns())
    }
}
