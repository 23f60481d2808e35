//! A matrix as a PNG image, in which black is one and white is zero.

use std::io::{self, Cursor, Read, Write};

use png::{BitDepth, ColorType, Decoder, Encoder, Limits, Transformations};

use super::declared_matrix;
use crate::Result;
use crate::bits::HostBitMatrix;
use crate::io::input::{Origin, Stream};

pub(super) const MAGIC: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Deflate packs at most this many bytes into one, so a file's size bounds its image.
const BEST_PACKING: usize = 1032;

/// The entry that a pixel stands for, given the bytes of its colour and of its opacity. A transparent one is zero.
fn entry((colour, opacity): (&[u8], &[u8])) -> Option<bool> {
    let all = |bytes: &[u8], value: u8| bytes.iter().all(|&byte| byte == value);
    if all(opacity, 255) {
        (all(colour, 0) || all(colour, 255)).then(|| colour[0] == 0)
    } else {
        all(opacity, 0).then_some(false)
    }
}

/// Any depth is read, since an editor seldom saves one bit, but every pixel must be black or white.
pub(super) fn read(origin: &Origin, mut stream: Stream) -> Result<HostBitMatrix> {
    let mut file = Vec::new();
    stream.read_to_end(&mut file).map_err(|error| origin.failure(error))?;
    let damaged = |error: png::DecodingError| origin.fault(None, format!("the PNG image is damaged ({error})"));
    let most_bytes = file.len().saturating_mul(BEST_PACKING);
    let mut decoder = Decoder::new_with_limits(Cursor::new(&file), Limits { bytes: most_bytes.saturating_mul(32) });
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height) = header.size();
    if u64::from(width) * u64::from(height) / 8 > most_bytes as u64 {
        return Err(origin.fault(None, format!("the file is too short for an image of {width} x {height} pixels")));
    }
    let is_packed = (header.bit_depth, header.color_type) == (BitDepth::One, ColorType::Grayscale);
    let mut matrix = declared_matrix(origin, height.into(), width.into())?;
    decoder.set_transformations(if is_packed { Transformations::IDENTITY } else { Transformations::EXPAND });

    let mut reader = decoder.read_info().map_err(damaged)?;
    let bytes = reader.output_buffer_size().unwrap_or(usize::MAX);
    let mut pixels = crate::io::zeros::<u8>(bytes)?;
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    reader.finish().map_err(damaged)?;
    let (samples, sample_bytes) = (frame.color_type.samples(), (frame.bit_depth as usize).div_ceil(8));
    let (pixel_bytes, colour_bytes) = (samples * sample_bytes, if samples < 3 { 1 } else { 3 } * sample_bytes);
    for (row, line) in pixels.chunks(frame.line_size).take(frame.height as usize).enumerate() {
        for column in 0..frame.width as usize {
            let black = match is_packed {
                true => Some(line[column / 8] << (column % 8) < 128),
                false => entry(line[column * pixel_bytes..][..pixel_bytes].split_at(colour_bytes)),
            };
            let message =
                || format!("the pixel in row {row} and column {column} (counting from 0) is not black or white");
            matrix.set(row, column, black.ok_or_else(|| origin.fault(None, message()))?)?;
        }
    }
    Ok(matrix)
}

/// The matrix is not empty.
pub(super) fn write(out: &mut dyn Write, matrix: &HostBitMatrix) -> io::Result<()> {
    let mut encoder = Encoder::new(out, matrix.columns() as u32, matrix.rows() as u32);
    encoder.set_color(ColorType::Grayscale);
    encoder.set_depth(BitDepth::One);
    let mut writer = encoder.write_header()?;
    let mut pixels = writer.stream_writer()?;
    for words in (0..matrix.rows()).filter_map(|row| matrix.row(row)) {
        let bytes = words.iter().flat_map(|word| (!word).reverse_bits().to_be_bytes());
        pixels.write_all(&bytes.take(matrix.columns().div_ceil(8)).collect::<Vec<_>>())?;
    }
    pixels.finish()?;
    Ok(writer.finish()?)
}
