//! A frame as VTK's XML image data, compressed a piece of the lattice at a time.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use tempfile::SpooledTempFile;

use crate::lattice::particle::{Packed, unpack};
use crate::lattice::sites::SITES_IN_PIECE;
use crate::lattice::{Lattice, Model, tidy};

/// Past this many compressed bytes, a frame waits on the disk.
const MOST_IN_MEMORY: usize = 64 << 20;

pub(super) struct Image<'m> {
    model: &'m Model,
    /// The species that each array of counts is of. The first is of all.
    counted: Vec<Option<usize>>,
    spool: SpooledTempFile,
    /// Where the spool has the blocks of each array. The regions come last.
    blocks: Vec<Vec<Range<u64>>>,
}

impl<'m> Image<'m> {
    pub(super) fn new(model: &'m Model, shown: &[usize], folder: &Path) -> Self {
        let counted = Vec::from_iter([None].into_iter().chain(shown.iter().copied().map(Some)));
        let blocks = vec![Vec::new(); counted.len() + usize::from(!model.site_regions.is_empty())];
        Self { model, counted, spool: tempfile::spooled_tempfile_in(MOST_IN_MEMORY, folder), blocks }
    }

    /// Adds the next piece as one block of each array.
    pub(super) fn add(&mut self, sites: Range<usize>, particles: &[Packed]) -> io::Result<()> {
        let mut counts = vec![0u16; sites.len()];
        for (array, blocks) in self.blocks.iter_mut().enumerate() {
            let bytes = match self.counted.get(array) {
                Some(wanted) => {
                    counts.fill(0);
                    let all = particles.iter().copied().map(unpack);
                    let chosen = all.filter(|&(_, species)| wanted.is_none_or(|one| one == species));
                    for (site, _) in chosen {
                        counts[site - sites.start] += 1;
                    }
                    bytemuck::cast_slice(&counts)
                }
                None => &self.model.site_regions[sites.clone()],
            };
            let start = self.spool.stream_position()?;
            let mut encoder = ZlibEncoder::new(&mut self.spool, Compression::new(2));
            encoder.write_all(bytes)?;
            blocks.push(start..encoder.finish()?.stream_position()?);
        }
        Ok(())
    }

    /// Lengths are in micrometres, since viewers cope badly with a scene that is a millionth of a unit wide.
    pub(super) fn write(mut self, file: &mut dyn Write, lattice: &Lattice) -> io::Result<()> {
        let ([x, y, z], spacing) = (lattice.size(), tidy(lattice.spacing() * 1e6));
        let extent = format!("0 {x} 0 {y} 0 {z}");
        start(file, r#"type="ImageData" header_type="UInt64" compressor="vtkZLibDataCompressor""#)?;
        writeln!(file, r#"<ImageData WholeExtent="{extent}" Origin="0 0 0" Spacing="{spacing} {spacing} {spacing}">"#)?;
        writeln!(file, r#"<Piece Extent="{extent}"><CellData Scalars="all species">"#)?;
        let in_block = lattice.sites().min(SITES_IN_PIECE);
        for (array, blocks) in self.blocks.iter().enumerate() {
            let (name, width) = match self.counted.get(array) {
                Some(wanted) => (wanted.map_or("all species", |species| &self.model.species()[species]), 2),
                None => ("site region", 1),
            };
            // The number of blocks, their size, that of a partial last one, and the compressed size of each.
            let sizes = [blocks.len(), in_block * width, lattice.sites() % in_block * width].map(|size| size as u64);
            let header = sizes.into_iter().chain(blocks.iter().map(|block| block.end - block.start));
            let header = BASE64_STANDARD.encode(Vec::from_iter(header.flat_map(u64::to_le_bytes)));
            write!(file, r#"<DataArray type="UInt{}" Name="{name}" format="binary">{header}"#, 8 * width)?;
            let mut encoder = EncoderWriter::new(&mut *file, &BASE64_STANDARD);
            for block in blocks {
                self.spool.seek(SeekFrom::Start(block.start))?;
                io::copy(&mut (&mut self.spool).take(block.end - block.start), &mut encoder)?;
            }
            writeln!(encoder.finish()?, "</DataArray>")?;
        }
        writeln!(file, "</CellData></Piece></ImageData></VTKFile>")
    }
}

/// Begins a VTK file.
pub(super) fn start(file: &mut dyn Write, attributes: &str) -> io::Result<()> {
    writeln!(file, "<?xml version=\"1.0\"?>\n<VTKFile {attributes} version=\"1.0\" byte_order=\"LittleEndian\">")
}
