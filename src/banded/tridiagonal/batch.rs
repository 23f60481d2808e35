//! How the systems of a batch lie in their arrays.

use crate::error::{check_length, check_limit};
use crate::{Array, Error, Gpu, Result, View};

/// How the systems of a batch lie in each of their arrays. Gaps are neither read nor written, and the one at the end
/// may be left out.
///
/// ```
/// use lanework::banded::tridiagonal::{Batch, Tridiagonal};
///
/// let gpu = lanework::Gpu::open()?;
/// let (ones, threes) = (gpu.upload(&[1.0f32; 4])?, gpu.upload(&[3.0; 4])?);
/// let (b, mut x) = (gpu.upload(&[4.0, 8.0, 4.0, 8.0])?, gpu.zeros(4)?);
/// // A system down each column of a 2 x 2 grid.
/// Tridiagonal::new(&ones, &threes, &ones).batch(&Batch::interleaved(2, 2)).solve(&b, &mut x)?;
/// assert!(x.to_vec()?.iter().zip([1.0, 2.0, 1.0, 2.0]).all(|(x, exact)| (x - exact).abs() < 1e-6));
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Debug)]
pub struct Batch {
    count: usize,
    layout: Layout,
}

#[derive(Debug)]
enum Layout {
    Contiguous {
        len: usize,
        stride: usize,
    },
    Interleaved {
        len: usize,
        stride: usize,
    },
    /// The table has the start, the length and the number of each system that has rows, class by class.
    Mixed {
        rows: usize,
        table: Array<[u32; 4]>,
        classes: Vec<MixedClass>,
    },
}

#[derive(Debug)]
struct MixedClass {
    count: usize,
    longest: usize,
}

/// Systems that are alike enough in length to share their launches.
#[derive(Clone, Copy)]
pub(super) struct Class<'a> {
    /// The number of the first, for systems of one size.
    pub(super) first: usize,
    pub(super) count: usize,
    pub(super) longest: usize,
    pub(super) row_stride: usize,
    pub(super) system_stride: usize,
    pub(super) table: Option<View<'a, [u32; 4]>>,
}

impl Batch {
    /// `count` systems of `len` rows, one after another: row `i` of system `s` is at `s · len + i`.
    pub fn contiguous(len: usize, count: usize) -> Self {
        Self::strided(len, count, len)
    }

    /// The same with gaps, which are left alone: row `i` of system `s` is at `s · stride + i`.
    pub fn strided(len: usize, count: usize, stride: usize) -> Self {
        Self { count, layout: Layout::Contiguous { len, stride } }
    }

    /// `count` systems of `len` rows, side by side: row `i` of system `s` is at `i · count + s`.
    pub fn interleaved(len: usize, count: usize) -> Self {
        Self::interleaved_strided(len, count, count)
    }

    /// The same with gaps, which are left alone: row `i` of system `s` is at `i · stride + s`.
    pub fn interleaved_strided(len: usize, count: usize, stride: usize) -> Self {
        Self { count, layout: Layout::Interleaved { len, stride } }
    }

    /// Systems of these lengths, one after another. This uploads 16 bytes for each, so keep it for later solves.
    /// Each system gets the same bits as it would alone.
    pub fn mixed(gpu: &Gpu, lengths: &[usize]) -> Result<Self> {
        let rows = lengths.iter().fold(0u64, |sum, &len| sum.saturating_add(len as u64));
        check_limit("rows in a batch", rows, u32::MAX.into())?;
        // A class reaches up to a power of two, so at least half of its work is useful.
        let mut by_class = vec![Vec::new(); 33];
        let mut start = 0;
        for (number, &len) in lengths.iter().enumerate().filter(|&(_, &len)| len > 0) {
            by_class[(len as u64).next_power_of_two().ilog2() as usize].push([start, len as u32, number as u32, 0]);
            start += len as u32;
        }
        let longest = |class: &[[u32; 4]]| class.iter().map(|entry| entry[1] as usize).max();
        let classes = by_class
            .iter()
            .filter_map(|class| Some(MixedClass { count: class.len(), longest: longest(class)? }))
            .collect();
        Ok(Self {
            count: lengths.len(),
            layout: Layout::Mixed { rows: rows as usize, table: gpu.upload(&by_class.concat())?, classes },
        })
    }

    /// The number of systems.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The rows of each system, unless they are mixed.
    pub(super) fn common_len(&self) -> Option<usize> {
        match self.layout {
            Layout::Contiguous { len, .. } | Layout::Interleaved { len, .. } => Some(len),
            Layout::Mixed { .. } => None,
        }
    }

    /// Fails unless an array of this length holds the batch. The gap after the last line may be left out.
    pub(super) fn check(&self, what: &str, length: usize) -> Result<()> {
        let (line, lines, stride, unit) = match self.layout {
            Layout::Contiguous { len, stride } => (len, self.count, stride, "rows of a system"),
            Layout::Interleaved { len, stride } => (self.count, len, stride, "systems that lie side by side"),
            Layout::Mixed { rows, .. } => return check_length(what, length, rows),
        };
        if stride < line {
            return Err(Error::shape(format!("the batch's stride is {stride}, which is less than the {line} {unit}")));
        }
        let whole = lines.saturating_mul(stride);
        let least = if line == 0 { 0 } else { whole.saturating_sub(stride - line) };
        check_length(what, length, length.clamp(least, whole))
    }

    /// The classes that have rows.
    pub(super) fn classes(&self) -> Result<Vec<Class<'_>>> {
        let uniform = |longest, row_stride, system_stride| {
            let class = Class { first: 0, count: self.count, longest, row_stride, system_stride, table: None };
            Ok(if longest == 0 || self.count == 0 { Vec::new() } else { vec![class] })
        };
        match &self.layout {
            &Layout::Contiguous { len, stride } => uniform(len, 1, stride),
            &Layout::Interleaved { len, stride } => uniform(len, stride, 1),
            Layout::Mixed { table, classes, .. } => {
                let mut end = 0;
                let class = |&MixedClass { count, longest }| {
                    end += count;
                    let table = Some(table.slice(end - count..end)?);
                    Ok(Class { first: 0, count, longest, row_stride: 1, system_stride: 0, table })
                };
                classes.iter().map(class).collect()
            }
        }
    }
}
