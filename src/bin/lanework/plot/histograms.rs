//! Histograms of whole numbers, side by side, each on its own scale.

use std::collections::BTreeMap;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::{Chart, Drawn, FONT, LINE_COLOURS, Labels, Ticks, frame, shortened};

const MOST_BARS: u64 = 40;

pub struct Histograms<'a> {
    pub labels: Labels<'a>,
    pub histograms: Vec<Histogram>,
}

pub struct Histogram {
    pub name: String,
    /// How often each number occurs.
    pub tally: BTreeMap<u32, u64>,
}

struct Bar {
    left: f64,
    right: f64,
    height: f64,
}

impl Histogram {
    /// Bars of equal width, which is a whole number.
    fn bars(&self) -> Vec<Bar> {
        let ends = self.tally.keys().next().zip(self.tally.keys().next_back());
        let (low, high) = ends.map_or((0, 0), |(&low, &high)| (u64::from(low), u64::from(high)));
        let most_bars = (2 * self.tally.values().sum::<u64>().isqrt()).clamp(10, MOST_BARS);
        let width = (high - low + 1).div_ceil(most_bars);
        let mut heights = vec![0; ((high - low) / width + 1) as usize];
        for (&value, times) in &self.tally {
            heights[((u64::from(value) - low) / width) as usize] += times;
        }
        let edge = |bar: u64| (low + bar * width) as f64 - 0.5;
        heights
            .into_iter()
            .zip(0..)
            .map(|(height, bar)| Bar { left: edge(bar), right: edge(bar + 1), height: height as f64 })
            .collect()
    }
}

impl Chart for Histograms<'_> {
    fn draw<B: DrawingBackend<ErrorType: 'static>>(&self, area: &DrawingArea<B, Shift>) -> Drawn {
        let rows = if self.histograms.len() > 2 { 2 } else { 1 };
        let columns = self.histograms.len().div_ceil(rows).max(1);
        let cells = area.titled(self.labels.title, (FONT, 18))?.split_evenly((rows, columns));
        for ((histogram, cell), colour) in self.histograms.iter().zip(&cells).zip(LINE_COLOURS.iter().cycle()) {
            let (bars, title) = (histogram.bars(), shortened(&histogram.name, 72 / columns));
            let tallest = bars.iter().map(|bar| bar.height).fold(1.0, f64::max);
            // Ticks stay on whole numbers while an axis spans more of those than it has ticks.
            let (left, right) = (bars[0].left, bars[bars.len() - 1].right);
            let most = [
                (right - left + 2.0).min(if right > 1e3 { 9.0 } else { 12.0 } / columns as f64),
                (tallest + 1.0).min(5.0),
            ]
            .map(|most| most as usize);
            let ranges = [left - 0.5..right + 0.5, 0.0..1.05 * tallest];
            let mut chart =
                frame(cell, &Labels { title: &title, ..self.labels }, ranges, Ticks { most, log_y: false })?;
            let filled = bars.iter().filter(|bar| bar.height > 0.0);
            chart.draw_series(
                filled.map(|bar| Rectangle::new([(bar.left, 0.0), (bar.right, bar.height)], colour.filled())),
            )?;
        }
        Ok(())
    }
}
