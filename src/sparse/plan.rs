//! Laying a pattern out in a format, and choosing the format.

use super::layout::bcsr::{Bcsr, best_side};
use super::layout::coo::Coo;
use super::layout::dia::Dia;
use super::layout::ell::Ell;
use super::layout::mcsr::Mcsr;
use super::layout::sell::Slicing;
use super::layout::{Layout, Request, dense};
use super::{Format, Storage};
use crate::error::check_limit;
use crate::{Error, Recorder, Result, WgslType};

/// With fewer entries or rows, a product is over in the time of a launch, or has too few rows for the padded formats.
const FEWEST_ENTRIES: usize = 1 << 17;
const FEWEST_ROWS: usize = 256;

/// The time that a byte takes in these formats, against one in those whose every load is of consecutive words.
const CSR_WEIGHT: f64 = 1.2;
const BCSR_WEIGHT: f64 = 1.15;
const OVERHANG_WEIGHT: f64 = 1.5;

/// A format, and the layouts whose sum is the matrix. CSR has none, since the pattern is its layout.
pub(super) struct Plan {
    pub(super) format: Format,
    pub(super) block: Option<usize>,
    pub(super) layouts: Vec<Box<dyn Layout>>,
}

fn boxed(layout: impl Layout + 'static) -> Box<dyn Layout> {
    Box::new(layout)
}

impl Plan {
    pub(super) fn new(
        rec: &mut Recorder<'_>,
        request: Request<'_>,
        storage: Storage,
        element: WgslType,
    ) -> Result<Self> {
        let (pattern, format) = (request.pattern, storage.format);
        if element.is_i32() && !matches!(format, Format::Auto | Format::Csr | Format::Coo) {
            return Err(Error::FormatRefused { message: format!("{format} cannot hold i32; use csr or coo") });
        }
        let mut block = None;
        let with_overhang = |first, overhang: Option<Coo>| [first].into_iter().chain(overhang.map(boxed)).collect();
        let layouts = match format {
            Format::Auto => {
                let chosen = if element.is_i32() { Format::Csr.into() } else { choose(rec, request, element)? };
                return Self::new(rec, request, chosen, element);
            }
            Format::Csr => Vec::new(),
            Format::Coo => vec![boxed(Coo::whole(rec, pattern)?)],
            Format::Mcsr => vec![boxed(Mcsr::new(rec, pattern)?)],
            Format::Bcsr => {
                let side = storage.block.map_or_else(|| best_side(rec, request).map(|(side, _)| side), check_side)?;
                vec![boxed(Bcsr::new(rec, request, *block.insert(side))?)]
            }
            Format::Dia => vec![boxed(Dia::new(rec, request)?)],
            Format::Ell => vec![boxed(Ell::whole(rec, request)?)],
            Format::Hyb => {
                let (ell, width) =
                    (Ell::new(rec, pattern, pattern.mean_row())?, rec.filled(pattern.mean_row() as u32, 1)?);
                with_overhang(boxed(ell), Coo::overhang(rec, pattern, width.view(), pattern.rows())?)
            }
            Format::Sell => {
                let (sell, overhang) = Slicing::new(rec, pattern)?.build(rec, pattern)?;
                with_overhang(boxed(sell), overhang)
            }
            Format::Dense => dense::panels(request, element.bytes)?.into_iter().map(boxed).collect(),
        };
        Ok(Self { format, block, layouts })
    }
}

fn check_side(side: usize) -> Result<usize> {
    if side == 0 {
        return Err(Error::invalid("the side of a block must be at least 1"));
    }
    check_limit("the side of a block", side as u64, 4096).map(|()| side)
}

/// The format whose product reads the fewest weighted bytes, among those that fit the device.
fn choose(rec: &mut Recorder<'_>, request: Request<'_>, element: WgslType) -> Result<Storage> {
    let Request { pattern, value_bytes } = request;
    if pattern.entries() < FEWEST_ENTRIES || pattern.rows() < FEWEST_ROWS {
        return Ok(Format::Csr.into());
    }
    let (entries, rows, value) = (pattern.entries() as f64, pattern.rows() as f64, value_bytes as f64);
    let most_slots = (pattern.gpu().capabilities().binding_bytes / element.bytes as u64) as f64;
    let mut best = (Storage::new(Format::Csr), CSR_WEIGHT * (entries * (value + 4.0) + 4.0 * rows));
    let mut consider = |storage: Storage, slots: f64, bytes: f64| {
        if slots <= most_slots && bytes < best.1 {
            best = (storage, bytes);
        }
    };

    let slots = rows * pattern.width as f64;
    consider(Format::Dense.into(), slots, slots * value);
    match Dia::new(rec, request) {
        Ok(dia) => consider(Format::Dia.into(), dia.slots() as f64, dia.slots() as f64 * value),
        Err(Error::FormatRefused { .. } | Error::Limit { .. }) => {}
        Err(other) => return Err(other),
    }
    if pattern.has_even_rows() {
        let (side, bytes) = best_side(rec, request)?;
        // The count of blocks is an estimate, so it gets a margin before the binding's limit.
        consider(Storage::new(Format::Bcsr).block(side), 1.25 * bytes / value, BCSR_WEIGHT * bytes);
    }
    let Slicing { slots, words, overhang, .. } = Slicing::new(rec, pattern)?;
    let overhang = OVERHANG_WEIGHT * overhang as f64 * (value + 8.0);
    consider(Format::Sell.into(), slots as f64, slots as f64 * value + 4.0 * words as f64 + overhang);
    Ok(best.0)
}
