//! Laying a pattern out in a format, and choosing the format.

use std::ops::Range;
use std::sync::Arc;

use super::layout::bcsr::{Bcsr, best_side};
use super::layout::coo::Coo;
use super::layout::dia::Dia;
use super::layout::ell::Ell;
use super::layout::mcsr::Mcsr;
use super::layout::sell::Slicing;
use super::layout::{Layout, Request, dense};
use super::pattern::Pattern;
use super::sections::Section;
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

type Layouts = Vec<Box<dyn Layout>>;

/// A format, and for each section its rows and the layouts whose sum it is. CSR has none, since the pattern is its layout.
pub(super) struct Plan {
    pub(super) format: Format,
    pub(super) block: Option<usize>,
    pub(super) sections: Vec<(Range<usize>, Layouts)>,
}

/// Records making the sections that a format lays out one by one. CSR and MCSR take a matrix whole.
pub(super) fn sections(
    rec: &mut Recorder<'_>,
    pattern: &Arc<Pattern>,
    format: Format,
    block: Option<usize>,
    element: WgslType,
) -> Result<Vec<Section>> {
    if !pattern.is_split(element.bytes) || matches!(format, Format::Csr | Format::Mcsr) {
        return Ok(vec![Section::whole(pattern)]);
    }
    pattern.split(rec, block.unwrap_or(1))
}

impl Plan {
    pub(super) async fn new(
        rec: &mut Recorder<'_>,
        pattern: &Arc<Pattern>,
        value_bytes: usize,
        storage: Storage,
        element: WgslType,
    ) -> Result<Self> {
        let (format, is_split) = (storage.format, pattern.is_split(element.bytes));
        if element.is_i32() && !matches!(format, Format::Auto | Format::Csr | Format::Coo) {
            return Err(Error::FormatRefused { message: format!("{format} cannot hold i32; use csr or coo") });
        }
        if format != Format::Auto {
            return Self::in_format(rec, pattern, value_bytes, storage, element).await;
        }
        let chosen = if element.is_i32() {
            Format::Csr.into()
        } else {
            choose(rec, first_section(pattern, value_bytes, element)?, element).await?
        };
        match Self::in_format(rec, pattern, value_bytes, chosen, element).await {
            Err(Error::FormatRefused { .. } | Error::Limit { .. }) if is_split => {
                Self::in_format(rec, pattern, value_bytes, Format::Csr.into(), element).await
            }
            outcome => outcome,
        }
    }

    /// The plan for a format other than `Auto`.
    async fn in_format(
        rec: &mut Recorder<'_>,
        pattern: &Arc<Pattern>,
        value_bytes: usize,
        Storage { format, block, .. }: Storage,
        element: WgslType,
    ) -> Result<Self> {
        let block = match (format, block) {
            (Format::Bcsr, Some(side)) => Some(check_side(side)?),
            (Format::Bcsr, None) => Some(best_side(rec, first_section(pattern, value_bytes, element)?).await?.0),
            _ => None,
        };
        let mut laid_out = Vec::new();
        for section in sections(rec, pattern, format, block, element)? {
            let request = Request { pattern: &section.pattern, value_bytes };
            laid_out.push((section.rows, lay_out(rec, request, format, block.unwrap_or(1), element).await?));
        }
        Ok(Self { format, block, sections: laid_out })
    }
}

/// The first section of a split matrix, or else all of it. The format and the side of a block are chosen from this alone.
fn first_section(pattern: &Pattern, value_bytes: usize, element: WgslType) -> Result<Request<'_>> {
    let pattern = if pattern.is_split(element.bytes) { &pattern.sections()?[0].pattern } else { pattern };
    Ok(Request { pattern, value_bytes })
}

fn boxed(layout: impl Layout + 'static) -> Box<dyn Layout> {
    Box::new(layout)
}

async fn lay_out(
    rec: &mut Recorder<'_>,
    request: Request<'_>,
    format: Format,
    side: usize,
    element: WgslType,
) -> Result<Layouts> {
    let pattern = request.pattern;
    let with_overhang = |first, overhang: Option<Coo>| match overhang {
        Some(overhang) => vec![first, boxed(overhang)],
        None => vec![first],
    };
    Ok(match format {
        Format::Auto | Format::Csr => Vec::new(),
        Format::Coo => vec![boxed(Coo::whole(rec, pattern).await?)],
        Format::Mcsr => vec![boxed(Mcsr::new(rec, pattern)?)],
        Format::Bcsr => vec![boxed(Bcsr::new(rec, request, side).await?)],
        Format::Dia => vec![boxed(Dia::new(rec, request).await?)],
        Format::Ell => vec![boxed(Ell::whole(rec, request)?)],
        Format::Hyb => {
            let (ell, width) = (Ell::new(rec, pattern, pattern.mean_row())?, rec.filled(pattern.mean_row() as u32, 1)?);
            with_overhang(boxed(ell), Coo::overhang(rec, pattern, width.view(), pattern.rows()).await?)
        }
        Format::Sell => {
            let (sell, overhang) = Slicing::new(rec, pattern).await?.build(rec, pattern).await?;
            with_overhang(boxed(sell), overhang)
        }
        Format::Dense => dense::column_blocks(request, element.bytes)?.into_iter().map(boxed).collect(),
    })
}

fn check_side(side: usize) -> Result<usize> {
    if side == 0 {
        return Err(Error::invalid("the side of a block must be at least 1"));
    }
    check_limit("the side of a block", side as u64, 4096)?;
    Ok(side)
}

/// The format whose product reads the fewest weighted bytes, among those that fit the device.
async fn choose(rec: &mut Recorder<'_>, request: Request<'_>, element: WgslType) -> Result<Storage> {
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
    match Dia::new(rec, request).await {
        Ok(dia) => consider(Format::Dia.into(), dia.slots() as f64, dia.slots() as f64 * value),
        Err(Error::FormatRefused { .. } | Error::Limit { .. }) => {}
        Err(other) => return Err(other),
    }
    if pattern.has_even_rows() {
        let (side, bytes) = best_side(rec, request).await?;
        // The count of blocks is an estimate, so it gets a margin before the binding's limit.
        consider(Storage::new(Format::Bcsr).block(side), 1.25 * bytes / value, BCSR_WEIGHT * bytes);
    }
    let Slicing { slots, words, overhang, .. } = Slicing::new(rec, pattern).await?;
    let overhang = OVERHANG_WEIGHT * overhang as f64 * (value + 8.0);
    consider(Format::Sell.into(), slots as f64, slots as f64 * value + 4.0 * words as f64 + overhang);
    Ok(best.0)
}
