//! bzip2's CRC.

use super::blocks::{Ranges, to_words};
use super::kernels::{CRC, PIECE};
use crate::error::check_length;
use crate::{Recorder, Result, View, ViewMut};

/// Records writing the CRC of `bytes` to `sum[0]`.
///
/// It is CRC-32/BZIP2: the polynomial 0x04C11DB7, top bit first, from all ones, and inverted at the end.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// let (bytes, mut sum) = (gpu.upload(b"123456789")?, gpu.zeros(1)?);
/// let mut rec = gpu.record();
/// lanework::compress::crc(&mut rec, &bytes, &mut sum)?;
/// rec.submit()?;
/// assert_eq!(sum.to_vec()?, [0xfc89_1918]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn crc<'v>(rec: &mut Recorder<'_>, bytes: impl Into<View<'v, u8>>, sum: impl Into<ViewMut<'v, u32>>) -> Result<()> {
    let (bytes, sum) = (bytes.into(), sum.into());
    check_length("the array for a CRC", sum.len(), 1)?;
    let (words, whole) = (to_words(rec, bytes)?, Ranges::new(rec.gpu(), [(0..bytes.len(), 0)].into_iter())?);
    of_ranges(rec, words.view(), &whole, 0, sum)
}

/// Records the CRC of each range. The first goes on from bytes whose CRC is `earlier`.
pub(super) fn of_ranges(
    rec: &mut Recorder<'_>,
    bytes: View<'_, u32>,
    ranges: &Ranges,
    earlier: u32,
    mut sums: ViewMut<'_, u32>,
) -> Result<()> {
    rec.fill(&mut sums, 0)?;
    let launch = rec.launch(CRC.plain()).param("earlier", earlier).read("bytes", bytes);
    launch.read("ranges", &ranges.table).write("sums", sums).steps(PIECE).invocations(ranges.pieces)
}
