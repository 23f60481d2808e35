//! Frames: where the particles are, as npy and as VTK's XML image data.

use std::io;
use std::path::Path;

use super::Plan;
use super::folder::at;
use super::image::{Image, start};
use super::ownership;
use crate::Result;
use crate::io::{npy, output};
use crate::lattice::particle::{Packed, pack, unpack};
use crate::lattice::ranks::Ranks;
use crate::lattice::sites::Sites;
use crate::lattice::{Lattice, tidy};

pub(super) const FOLDER: &str = "frames";
pub(super) const INDEX: &str = "frames.pvd";

/// In the order in which they are written.
const EXTENSIONS: [&str; 2] = ["npy", "vti"];

pub(super) fn name(frame: u64, extension: &str) -> String {
    format!("{FOLDER}/frame_{frame:06}.{extension}")
}

/// Whether this is the file of a frame before `end`, by its name within a run's folder.
pub(super) fn is_before(file: &str, end: u64) -> bool {
    let parts = file.strip_prefix(FOLDER).and_then(|rest| rest.strip_prefix("/frame_")?.split_once('.'));
    let parts = parts.and_then(|(number, extension)| Some((number.parse().ok()?, extension)));
    parts.is_some_and(|(frame, extension)| {
        frame < end && EXTENSIONS.contains(&extension) && name(frame, extension) == file
    })
}

/// The files that are named like frames, the latest first.
pub(super) fn list(folder: &Path) -> Result<Vec<String>> {
    let files = ownership::list(&folder.join(FOLDER), |_| true)?.into_iter().map(|file| format!("{FOLDER}/{file}"));
    let mut files = Vec::from_iter(files.filter(|file| is_before(file, u64::MAX)));
    files.sort_by(|one, other| (other.len(), other).cmp(&(one.len(), one)));
    Ok(files)
}

/// How many frames a run has begun: those in its index, and if it was broken off, those that follow without a gap.
pub(super) fn begun(folder: &Path, is_complete: bool) -> u64 {
    let indexed = std::fs::read_to_string(folder.join(INDEX)).map(|index| index.matches("<DataSet").count() as u64);
    let mut frames = *indexed.as_ref().unwrap_or(&0);
    while !(is_complete && indexed.is_ok()) && folder.join(name(frames, EXTENSIONS[0])).exists() {
        frames += 1;
    }
    frames
}

/// A particle of the first replicate as a frame lists it: x, y, z and species.
pub(super) fn row(lattice: &Lattice, particle: Packed) -> [u16; 4] {
    let (site, species) = unpack(particle);
    let [x, y, z] = lattice.site_at(site);
    [x, y, z, species].map(|value| value as u16)
}

/// Writes a frame of one of the replicates in `sites`, which has this many particles. Rank 0 holds a piece of them at a time.
pub(super) fn write(
    plan: &Plan,
    frame: u64,
    sites: &Sites,
    replicate: usize,
    particles: u64,
    ranks: &dyn Ranks,
) -> Result<()> {
    let (folder, lattice) = (&plan.run.folder, &sites.whole.lattice);
    let first = replicate * lattice.sites();
    let mut pieces = sites.pieces(first..first + lattice.sites(), ranks);
    if ranks.rank() > 0 {
        return pieces.try_for_each(|piece| piece.map(drop));
    }
    std::fs::create_dir_all(folder.join(FOLDER)).map_err(at(&folder.join(FOLDER)))?;
    let (image_path, mut failure) = (folder.join(name(frame, "vti")), None);
    let mut image = Image::new(plan.model(), &plan.species_in_frames(), folder);
    let listed = output::write(&folder.join(name(frame, "npy")), |file| {
        let drawn = pieces.map(|piece| {
            let (sites, mut particles) = piece?;
            for particle in &mut particles {
                *particle -= pack(first, 0);
            }
            image.add(sites.start - first..sites.end - first, &particles).map(|()| particles).map_err(at(&image_path))
        });
        let particles_in_order = drawn.map_while(|piece| piece.map_err(|error| failure = Some(error)).ok()).flatten();
        let rows = particles_in_order.flat_map(|particle| row(lattice, particle));
        npy::write_shaped(file, &[particles, 4], rows)?;
        failure.as_ref().map_or(Ok(()), |error| Err(io::Error::other(error.to_string())))
    });
    failure.map_or(listed, Err)?;
    output::write(&image_path, |file| image.write(file, lattice))
}

/// Writes the list of frames with their times, which ParaView opens as an animation.
pub(super) fn write_index(folder: &Path, frames: u64, seconds_apart: f64) -> Result<()> {
    output::write(&folder.join(INDEX), |file| {
        start(file, r#"type="Collection""#)?;
        writeln!(file, "<Collection>")?;
        for frame in 0..frames {
            let time = tidy(frame as f64 * seconds_apart);
            writeln!(file, r#"<DataSet timestep="{time}" file="{}"/>"#, name(frame, "vti"))?;
        }
        writeln!(file, "</Collection></VTKFile>")
    })
}
