//! Telling the format of a bit matrix's file, and handing it to that format's reader.

use std::path::Path;

use super::edges::Heading;
use super::records::{Record, Records, content};
use super::{BitFormat, alist, arrays, edges, image, jcf, text};
use crate::Result;
use crate::bits::{HostBitMatrix, Semiring};
use crate::io::matrix_market::Header;
use crate::io::npy::{self, Npy};
use crate::io::text::{Lines, is_number, quote};
use crate::io::{TITLE_LINES, input, starts_with_value};

/// A row of text, or the weights of an alist, may be this long.
const LONGEST_LINE: usize = 64 << 20;

/// Reads Matrix Market, alist, edge lists, 0/1 text, npy, PNG and JCF, any of which may be gzipped.
///
/// Over GF(2), an integer counts modulo 2 and an entry that is listed twice cancels. For Booleans, any number but
/// zero is one, and repeats change nothing.
///
/// ```
/// use lanework::bits::{BitReader, Semiring};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("graph.txt");
/// std::fs::write(&path, "30 7\n7 12\n").unwrap();
/// let graph = BitReader::new(Semiring::Boolean).read(&path)?;
/// assert_eq!(graph.vertices, Some(vec![7, 12, 30]));
/// assert_eq!(graph.matrix.to_string(), "010\n000\n100\n");
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct BitReader {
    semiring: Semiring,
    format: Option<BitFormat>,
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BitFile {
    /// The matrix. For an edge list, entry `(i, j)` is the edge from vertex `i` to vertex `j`.
    pub matrix: HostBitMatrix,
    /// For an edge list, the ids that appear in it, in ascending order: one for each row and column.
    pub vertices: Option<Vec<u64>>,
}

impl From<HostBitMatrix> for BitFile {
    fn from(matrix: HostBitMatrix) -> Self {
        Self { matrix, vertices: None }
    }
}

impl BitReader {
    /// A reader that adds entries in this semiring.
    pub fn new(semiring: Semiring) -> Self {
        Self { semiring, format: None }
    }

    /// Says which format a file of bare numbers has, in place of its extension and its shape.
    /// Matrix Market, npy and PNG files always say so themselves.
    pub fn format(mut self, format: BitFormat) -> Self {
        self.format = Some(format);
        self
    }

    /// Reads a file, which may be a pipe.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<BitFile> {
        let (origin, stream) = input::open(path.as_ref())?;
        let stream = match origin.starts_with(stream, npy::MAGIC)? {
            (true, stream) => return Ok(arrays::read_npy(&origin, Npy::open(&origin, stream)?, self.semiring)?.into()),
            (false, stream) => stream,
        };
        match origin.starts_with(stream, image::MAGIC)? {
            (true, stream) => Ok(image::read(&origin, stream)?.into()),
            (false, stream) => {
                let named = BitFormat::of_path(path.as_ref()).filter(|&format| format != BitFormat::Text);
                self.read_text(Lines::new(origin, stream).with_longest_line(LONGEST_LINE), self.format.or(named))
            }
        }
    }

    fn read_text(&self, mut lines: Lines, format: Option<BitFormat>) -> Result<BitFile> {
        let (mut titles, mut heading) = (Vec::new(), Heading::Nothing);
        while let Some(line) = lines.peek()? {
            if line.contains('\0') {
                let message = "this is neither text, npy nor PNG; if it is an archive, unpack it first";
                return Err(lines.origin().fault(None, message));
            }
            if Header::starts(&line) {
                let header = Header::read(&line, &mut lines)?;
                return Ok(arrays::read_matrix_market(&header, lines, self.semiring)?.into());
            }
            let fields = content(&line);
            let is_title = fields.starts_with(char::is_alphabetic) && titles.len() < TITLE_LINES;
            if !fields.is_empty() && (!is_title || starts_with_value(fields) || text::starts_with_truth(fields)) {
                break;
            }
            titles.extend(is_title.then(|| Record { line: lines.number(), text: fields.to_owned() }));
            heading = heading.max(Heading::of(&line));
            lines.advance();
        }
        let mut records = Records::new(lines);
        check_titles(&titles, &mut records)?;
        let format = format.map_or_else(|| guess(&mut records, heading != Heading::Nothing), Ok)?;
        let origin = records.origin().clone();
        match format {
            BitFormat::Edges => edges::read(records, heading, self.semiring),
            BitFormat::Text => Ok(text::read(records, self.semiring)?.into()),
            BitFormat::Alist => Ok(alist::read(records, self.semiring)?.into()),
            BitFormat::Jcf => Ok(jcf::read(records, self.semiring)?.into()),
            BitFormat::MatrixMarket => Err(origin.fault(
                None,
                "the Matrix Market header is missing; the file must start with a line such as \
                 `%%MatrixMarket matrix coordinate pattern general`",
            )),
            BitFormat::Npy => Err(origin.fault(None, "this is not an npy file")),
            BitFormat::Png => Err(origin.fault(None, "this is not a PNG image")),
        }
    }
}

/// Fails if what looked like a title may be data: a line that ends in about as many numbers as the first row has.
fn check_titles(titles: &[Record], records: &mut Records) -> Result<()> {
    let entries = |row: &Record| if text::is_run_of_bits(&row.text) { row.text.len() } else { row.fields().count() };
    let Some(width) = records.peek(0)?.map(entries) else {
        let message = "every line starts with a word, but entries and vertex ids are numbers";
        return if titles.is_empty() { Ok(()) } else { Err(records.origin().fault(None, message)) };
    };
    let final_numbers = |title: &Record| {
        let words =
            title.text.rsplit(|it: char| it.is_whitespace() || ",;\"".contains(it)).filter(|word| !word.is_empty());
        words
            .take_while(|word| is_number(word))
            .map(|word| if text::is_run_of_bits(word) { word.len() } else { 1 })
            .sum()
    };
    match titles.iter().find(|title| (width.saturating_sub(1).max(1)..=width).contains(&final_numbers(title))) {
        Some(Record { line, text }) => {
            Err(records.fault(*line, format!("{} may be a title or data; start a title with `#`", quote(text))))
        }
        None => Ok(()),
    }
}

/// The format of bare numbers, from the lengths of the first lines and, in a narrow table, from its values.
fn guess(records: &mut Records, speaks_of_edges: bool) -> Result<BitFormat> {
    let mut widths = [0; 4];
    for (index, width) in widths.iter_mut().enumerate() {
        *width = records.peek(index)?.map_or(0, |record| record.fields().count());
    }
    let first = records.peek(0)?.into_iter().flat_map(|record| record.fields().take(3));
    let first: Vec<_> = first.map(|field| field.parse::<usize>().ok()).collect();
    Ok(match widths {
        [2, 2, columns, rows] if (columns, rows) != (2, 2) && first == [Some(columns), Some(rows)] => BitFormat::Alist,
        [3, 1, ..] if first[2] == Some(2) => BitFormat::Jcf,
        [0 | 2 | 3, ..] if speaks_of_edges => BitFormat::Edges,
        [width @ (2 | 3), ..] => guess_narrow(records, width)?,
        _ => BitFormat::Text,
    })
}

/// A table of two or three columns is a matrix if it holds only zeros and ones.
fn guess_narrow(records: &mut Records, width: usize) -> Result<BitFormat> {
    // The first line with a field such as `0110`, which may be an id or a run of bits.
    let (mut run_of_bits, mut lengths_differ, mut length) = (None, false, None);
    for index in 0.. {
        let Some(record) = records.peek(index)? else { break };
        let line = record.line;
        let (mut has_other, mut has_run) = (false, false);
        for field in record.fields() {
            lengths_differ |= *length.get_or_insert(field.len()) != field.len();
            has_run |= field.len() > 1 && text::is_run_of_bits(field);
            has_other |= !text::is_run_of_bits(field) && text::number(field).is_ok_and(|it| it != 0.0 && it != 1.0);
        }
        run_of_bits = run_of_bits.or(has_run.then_some(line));
        match (has_other || (run_of_bits.is_some() && lengths_differ), width) {
            (false, _) => {}
            (true, 2) => return Ok(BitFormat::Edges),
            (true, _) => return Err(records.fault(line, ambiguous("a matrix of three columns", "weighted edges"))),
        }
    }
    run_of_bits.map_or(Ok(BitFormat::Text), |line| Err(records.fault(line, ambiguous("bits in groups", "edges"))))
}

fn ambiguous(one: &str, other: &str) -> String {
    format!("this may be {one} or a list of {other}; state its format, or end an edge list's name in .edges")
}
