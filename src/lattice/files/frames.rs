//! Frames: where the particles are, as npy and as VTK's XML image data.

use std::io;
use std::path::Path;

use super::Plan;
use super::folder::at;
use super::image::{Image, start};
use super::ownership;
use crate::Result;
use crate::io::{npy, output};
use crate::lattice::placement::unpack;
use crate::lattice::ranks::Ranks;
use crate::lattice::sites::Sites;
use crate::lattice::tidy;

pub(super) const FOLDER: &str = "frames";

fn name(frame: u64, extension: &str) -> String {
    format!("{FOLDER}/frame_{frame:06}.{extension}")
}

/// The files of the frames from `first` on, by their names within a run's folder.
pub(super) fn list_from(folder: &Path, first: u64) -> Result<Vec<String>> {
    let is_wanted = |file: &str| {
        let parts = file.strip_prefix("frame_").and_then(|rest| rest.split_once('.'));
        let parts = parts.and_then(|(number, extension)| Some((number.parse().ok()?, extension)));
        parts.is_some_and(|(frame, extension)| {
            frame >= first && ["npy", "vti"].contains(&extension) && name(frame, extension).ends_with(file)
        })
    };
    Ok(ownership::list(&folder.join(FOLDER), is_wanted)?.iter().map(|file| format!("{FOLDER}/{file}")).collect())
}

/// Writes a frame of the first replicate, which has this many particles. Rank 0 holds a piece of them at a time.
pub(super) fn write(plan: &Plan, frame: u64, sites: &Sites, particles: u64, ranks: &dyn Ranks) -> Result<()> {
    let (folder, lattice) = (&plan.run.folder, &sites.whole.lattice);
    let mut pieces = sites.pieces(0..lattice.sites(), ranks);
    if ranks.rank() > 0 {
        return pieces.try_for_each(|piece| piece.map(drop));
    }
    std::fs::create_dir_all(folder.join(FOLDER)).map_err(at(&folder.join(FOLDER)))?;
    let (image_path, mut failure) = (folder.join(name(frame, "vti")), None);
    let mut image = Image::new(plan.model(), &plan.shown_species(), folder);
    let listed = output::write(&folder.join(name(frame, "npy")), |file| {
        let drawn = pieces.map(|piece| {
            let (sites, particles) = piece?;
            image.add(sites, &particles).map(|()| particles).map_err(at(&image_path))
        });
        let rows =
            drawn.map_while(|piece| piece.map_err(|error| failure = Some(error)).ok()).flatten().flat_map(|particle| {
                let (site, species) = unpack(particle);
                let [x, y, z] = lattice.site_at(site);
                [x, y, z, species].map(|value| value as u16)
            });
        npy::write_shaped(file, &[particles, 4], rows)?;
        failure.as_ref().map_or(Ok(()), |error| Err(io::Error::other(error.to_string())))
    });
    failure.map_or(listed, Err)?;
    output::write(&image_path, |file| image.write(file, lattice))
}

/// Writes the list of frames with their times, which ParaView opens as an animation.
pub(super) fn write_index(folder: &Path, frames: u64, seconds_apart: f64) -> Result<()> {
    output::write(&folder.join("frames.pvd"), |file| {
        start(file, r#"type="Collection""#)?;
        writeln!(file, "<Collection>")?;
        for frame in 0..frames {
            let time = tidy(frame as f64 * seconds_apart);
            writeln!(file, r#"<DataSet timestep="{time}" file="{}"/>"#, name(frame, "vti"))?;
        }
        writeln!(file, "</Collection></VTKFile>")
    })
}
