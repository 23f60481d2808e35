//! Charts, as PNG or SVG by the file's extension.

mod heat_map;
mod histograms;
mod lines;
mod slices;

use std::error::Error;
use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

pub use heat_map::HeatMap;
pub use histograms::{Histogram, Histograms};
pub use lines::{Line, Lines};
pub use slices::Slices;

use crate::outcome::Failure;

const SIZE: (u32, u32) = (900, 480);
const FONT: &str = "sans-serif";
/// In pixels, at the size of a label. All letters are as wide.
const LETTER_WIDTH: u32 = 8;

/// Okabe and Ito's colours, which stay apart for colour-blind readers, without the yellow.
const LINE_COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// The most lines that a chart can tell apart.
pub const MOST_SERIES: usize = LINE_COLOURS.len();

type Drawn = Result<(), Box<dyn Error>>;

/// The words around a chart.
pub struct Labels<'a> {
    pub title: &'a str,
    pub x: &'a str,
    pub y: &'a str,
}

pub trait Chart {
    fn draw<B: DrawingBackend<ErrorType: 'static>>(&self, area: &DrawingArea<B, Shift>) -> Drawn;
}

/// Fails if [`write()`] could not make this file.
pub fn check_path(path: &Path) -> Result<(), Failure> {
    is_svg(path)?;
    Ok(lanework::io::check_file_path(path)?)
}

/// Writes a chart, whole or not at all.
pub fn write(path: &Path, chart: &impl Chart) -> Result<(), Failure> {
    check_path(path)?;
    let bytes = render(chart, is_svg(path)?)
        .map_err(|error| Failure::not_done("write_failed", format!("{}: {error}", path.display())))?;
    lanework::io::write_file(path, &bytes).map_err(Failure::of_writing)
}

fn is_svg(path: &Path) -> Result<bool, Failure> {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "png" => Ok(false),
        "svg" => Ok(true),
        _ => Err(Failure::bad_input(format!("{}: a plot is written as .png or .svg", path.display()))),
    }
}

fn render(chart: &impl Chart, as_svg: bool) -> Result<Vec<u8>, Box<dyn Error>> {
    fn paint<B: DrawingBackend<ErrorType: 'static>>(chart: &impl Chart, backend: B) -> Drawn {
        let area = backend.into_drawing_area();
        area.fill(&WHITE)?;
        chart.draw(&area)?;
        Ok(area.present()?)
    }
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::HACK_REGULAR)
        .map_err(|_| "the font is damaged")?;
    if as_svg {
        let mut text = String::new();
        paint(chart, SVGBackend::with_string(&mut text, SIZE))?;
        return Ok(text.into_bytes());
    }
    let (mut pixels, mut bytes) = (vec![0; 3 * (SIZE.0 * SIZE.1) as usize], Vec::new());
    paint(chart, BitMapBackend::with_buffer(&mut pixels, SIZE))?;
    let mut encoder = png::Encoder::new(&mut bytes, SIZE.0, SIZE.1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(bytes)
}

type Frame<'a, B> =
    ChartContext<'a, B, Cartesian2d<plotters::coord::types::RangedCoordf64, plotters::coord::types::RangedCoordf64>>;

/// How the axes are numbered.
#[derive(Clone, Copy)]
struct Ticks {
    /// The most along x and along y.
    most: [usize; 2],
    /// Whether y is the exponent of a power of ten.
    log_y: bool,
}

impl Ticks {
    const PLAIN: Self = Self { most: [10, 10], log_y: false };
}

/// Draws the title and the axes.
fn frame<'a, B: DrawingBackend<ErrorType: 'static>>(
    area: &'a DrawingArea<B, Shift>,
    labels: &Labels<'_>,
    [x, y]: [Range<f64>; 2],
    Ticks { most, log_y }: Ticks,
) -> Result<Frame<'a, B>, Box<dyn Error>> {
    let y_labels = if log_y { ((y.end - y.start) as usize + 1).min(most[1]) } else { most[1] };
    let mut builder = ChartBuilder::on(area);
    builder.caption(labels.title, (FONT, 18)).margin(12).margin_right(28).x_label_area_size(44).y_label_area_size(80);
    let mut chart = builder.build_cartesian_2d(x, y)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style((FONT, 15))
        .x_desc(labels.x)
        .y_desc(labels.y)
        .x_labels(most[0])
        .y_labels(y_labels)
        .x_label_formatter(&|&x| number(x))
        .y_label_formatter(&|&y| if log_y { format!("1e{}", number(y)) } else { number(y) })
        .draw()?;
    Ok(chart)
}

fn number(value: f64) -> String {
    let rounded = format!("{value:.5e}").parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// From the least value to the greatest, and never empty.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) =
        values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    low..if high > low { high } else { low + low.abs().max(1.0) }
}

/// Splits off the right of a picture for a key to these colours, where it covers nothing. Returns the rest.
fn beside_legend<B: DrawingBackend<ErrorType: 'static>>(
    area: &DrawingArea<B, Shift>,
    entries: &[(&str, RGBColor)],
) -> Result<DrawingArea<B, Shift>, Box<dyn Error>> {
    const ROW: i32 = 21;
    let names = Vec::from_iter(entries.iter().map(|(name, _)| shortened(name, 28)));
    let letters = names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as u32;
    let (rest, legend) = area.split_horizontally(SIZE.0 - 36 - LETTER_WIDTH * letters);
    for ((name, (_, colour)), row) in names.iter().zip(entries).zip(0..) {
        let top = 44 + ROW * row;
        legend.draw(&Rectangle::new([(0, top + 1), (16, top + 13)], colour.filled()))?;
        legend.draw(&Text::new(name.as_str(), (24, top), (FONT, 15)))?;
    }
    Ok(rest)
}

/// Keeps both ends of a long name, since names often differ only at one.
fn shortened(name: &str, most: usize) -> String {
    let letters = Vec::from_iter(name.chars());
    if letters.len() <= most {
        return name.to_owned();
    }
    let kept = (most - 1) / 2;
    letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect()
}
