//! Pictures of where matrices have entries.

use std::fmt;
use std::path::Path;

use super::{Triplets, output};
use crate::{Error, Result, Scalar};

const BLACK: u8 = 0;
const WHITE: u8 = 255;
/// The frames, and whatever is not a matrix.
const GREY: u8 = 176;
const FRAME: usize = 2;

/// The patterns of some matrices, side by side. A pixel is black if it covers any stored entry.
///
/// It displays as text, with two pixels to a character.
///
/// ```
/// use lanework::io::{Spy, Triplets};
///
/// let a = Triplets::from_csr(2, &[0, 2, 3], &[0, 1, 1], &[1.0; 3])?;
/// assert_eq!(Spy::new(&[&a], 2)?.to_string(), "|▀█|\n");
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spy {
    patterns: Vec<Pattern>,
}

#[derive(Clone, Debug)]
struct Pattern {
    width: usize,
    height: usize,
    /// Row by row.
    marks: Vec<bool>,
}

impl Pattern {
    fn new<T: Scalar>(matrix: &Triplets<T>, side: usize) -> Self {
        let longest = matrix.rows().max(matrix.columns()).max(1) as u64;
        let pixel = |index: usize| (index as u64 * side as u64 / longest) as usize;
        let pixels = |index: usize| pixel(index)..pixel(index + 1).max(pixel(index) + 1);
        let [height, width] = [matrix.rows(), matrix.columns()].map(|count| pixels(count.max(1) - 1).end);
        let mut marks = vec![false; width * height];
        for (row, column, _) in matrix.iter() {
            for y in pixels(row) {
                marks[y * width..][pixels(column)].fill(true);
            }
        }
        Self { width, height, marks }
    }

    fn row(&self, y: usize) -> Option<&[bool]> {
        self.marks.chunks(self.width).nth(y)
    }
}

impl Spy {
    /// The most pixels along a matrix.
    pub const LARGEST_SIDE: usize = 8192;

    /// Draws each matrix with `side` pixels along its longer side.
    pub fn new<T: Scalar>(matrices: &[&Triplets<T>], side: usize) -> Result<Self> {
        if !(1..=Self::LARGEST_SIDE).contains(&side) {
            return Err(Error::invalid(format!(
                "a picture's side is {side} pixels, but it must be from 1 to {}",
                Self::LARGEST_SIDE
            )));
        }
        Ok(Self { patterns: matrices.iter().map(|matrix| Pattern::new(matrix, side)).collect() })
    }

    /// Fails if [`write`](Self::write) would refuse this name or could not create the file.
    #[doc(hidden)]
    pub fn check_path(path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if output::extension(path) != "png" {
            return Err(Error::invalid(format!("{}: the name of a picture must end in .png", path.display())));
        }
        output::check(path)
    }

    /// Writes a PNG image, with a grey frame around each matrix.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_path(&path)?;
        let width = FRAME + self.patterns.iter().map(|pattern| pattern.width + FRAME).sum::<usize>();
        let height = self.height() + 2 * FRAME;
        let (mut pixels, mut left) = (vec![GREY; width * height], FRAME);
        for pattern in &self.patterns {
            for (line, marks) in pixels.chunks_mut(width).skip(FRAME).zip(pattern.marks.chunks(pattern.width)) {
                for (pixel, &mark) in line[left..].iter_mut().zip(marks) {
                    *pixel = if mark { BLACK } else { WHITE };
                }
            }
            left += pattern.width + FRAME;
        }
        output::write(path.as_ref(), |file| {
            let mut writer = png::Encoder::new(file, width as u32, height as u32).write_header()?;
            writer.write_image_data(&pixels)?;
            Ok(writer.finish()?)
        })
    }

    fn height(&self) -> usize {
        self.patterns.iter().map(|pattern| pattern.height).max().unwrap_or(0)
    }
}

impl fmt::Display for Spy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for y in (0..self.height()).step_by(2) {
            let line = |pattern: &Pattern| -> String {
                let mark = |x: usize, y| usize::from(pattern.row(y).is_some_and(|marks| marks[x]));
                (0..pattern.width).map(|x| [' ', '▀', '▄', '█'][mark(x, y) + 2 * mark(x, y + 1)]).collect()
            };
            writeln!(f, "|{}|", self.patterns.iter().map(line).collect::<Vec<_>>().join("|  |"))?;
        }
        Ok(())
    }
}
