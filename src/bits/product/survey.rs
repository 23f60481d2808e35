//! Looking at A before a large product, so that sparse rows and empty tiles skip the tables.

use crate::bits::block::Source;
use crate::gpu::{Kernel, Launch};
use crate::{Array, Recorder, Result};

pub(in crate::bits) static SURVEY: Kernel = Kernel::new("bits/product/survey");

/// The most invocations that share a row.
const LARGEST_TEAM: usize = 32;

/// What a survey leaves on the device, in scratch.
pub(super) struct Survey {
    /// The most ones in a row that is left to the cubic kernel.
    light_limit: usize,
    pub(super) weights: Array<u32>,
    pub(super) spans: Array<u32>,
}

impl Survey {
    pub(super) fn new(rec: &mut Recorder<'_>, a: Source<'_>, tile_rows: usize, light_limit: usize) -> Result<Self> {
        let area = a.area;
        let mut weights = rec.scratch(area.items * area.rows)?;
        let mut spans = rec.scratch(2 * area.items * area.rows.div_ceil(tile_rows))?;
        rec.fill(&mut spans, 0)?;
        rec.launch(SURVEY.plain())
            .size("packs", area.packs())
            .size("light_limit", light_limit)
            .size("tile_rows", tile_rows)
            .read_packs("a", a)
            .write("weights", &mut weights)
            .write("spans", &mut spans)
            .cells(area.items, area.rows, area.packs().div_ceil(4).next_power_of_two().min(LARGEST_TEAM))?;
        Ok(Self { light_limit, weights, spans })
    }

    pub(super) fn light_limit(&self) -> usize {
        self.light_limit
    }
}

impl<'a> Launch<'a, '_> {
    /// The arguments of `bits/product/weights`.
    pub(super) fn weights(self, survey: Option<&'a Survey>) -> Self {
        self.size("light_limit", survey.map_or(0, |survey| survey.light_limit))
            .read_some("weights", survey.map(|survey| survey.weights.view()))
    }
}
