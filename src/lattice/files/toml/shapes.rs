//! The `[shape.NAME]` and `[region.NAME]` tables.

use std::collections::HashMap;
use std::path::Path;

use super::super::units::LENGTH;
use super::super::{Device, mask, read_mesh};
use super::field::Field;
use crate::io::reserve;
use crate::lattice::{Lattice, Model, Shape, check_positive};
use crate::{Error, Result};

/// Each shape takes a pass over the lattice.
const MOST_SHAPES: usize = 10_000;
/// The most shapes that are named or placed in. Each of them keeps a byte for each site.
const MOST_KEPT: usize = 512;
/// The bytes for each site that the regions and one erosion take, beside those of the kept shapes.
const WORKING_BYTES: usize = 7;

const KINDS: &[&str] = &[
    "box",
    "sphere",
    "ellipsoid",
    "cylinder",
    "capsule",
    "mask",
    "mesh",
    "spheres",
    "union",
    "intersection",
    "difference",
    "dilate",
    "erode",
    "shell",
    "shape",
];

pub(super) struct Shapes<'a> {
    lattice: Option<Lattice>,
    folder: &'a Path,
    device: Device<'a>,
    named: HashMap<&'a str, Shape>,
    made: usize,
    kept: usize,
    pub(super) warnings: Vec<String>,
}

impl<'a> Shapes<'a> {
    pub(super) fn new(model: &Model, folder: &'a Path, device: Device<'a>) -> Self {
        let (named, warnings) = Default::default();
        Self { lattice: model.lattice, folder, device, named, made: 0, kept: 0, warnings }
    }

    /// Adds the regions in the file's order. A shape may name the shapes and regions above it.
    pub(super) fn add_regions(&mut self, model: &mut Model, root: Field<'a>) -> Result<()> {
        let mut tables: Vec<_> = root.entries_of("shape")?.into_iter().map(|table| (table, false)).collect();
        tables.extend(root.entries_of("region")?.into_iter().map(|table| (table, true)));
        tables.sort_by_key(|(table, _)| table.offset);
        self.make_room(&Vec::from_iter(tables.iter().map(|&(table, _)| table)))?;
        for (table, is_region) in tables {
            let shape = self.read(table)?;
            if is_region {
                table.locate(model.add_region(table.name, &shape))?;
            }
            self.named.entry(table.name).or_insert(shape);
        }
        let mut has_sites = [false; 256];
        for &region in &model.site_regions {
            has_sites[usize::from(region)] = true;
        }
        let empty = model.regions().iter().zip(has_sites).skip(1).filter(|&(_, has_sites)| !has_sites);
        let warning = |(name, _)| format!("the region {name} has no sites, or later regions took them all");
        self.warnings.extend(empty.map(warning));
        Ok(())
    }

    /// A shape that the model will keep.
    pub(super) fn keep(&mut self, field: Field<'_>) -> Result<Shape> {
        self.make_room(&[field]).and_then(|()| self.read(field))
    }

    /// Making a shape would abort if memory ran out, so this checks that there is room for all of them first.
    fn make_room(&mut self, fields: &[Field<'_>]) -> Result<()> {
        let Some(&first) = fields.first() else { return Ok(()) };
        let lattice = self.lattice(first)?;
        if let Some(extra) = fields.get(MOST_KEPT - self.kept) {
            return Err(
                extra.fault(format_args!("a model may name, or place in, at most {MOST_KEPT} shapes and regions"))
            );
        }
        self.kept += fields.len();
        if Shape::check_size(&lattice).is_ok() {
            let bytes = lattice.sites().saturating_mul(fields.len() + WORKING_BYTES);
            reserve(std::hint::black_box(&mut Vec::<u8>::new()), bytes)?;
        }
        Ok(())
    }

    fn lattice(&self, field: Field<'_>) -> Result<Lattice> {
        self.lattice.ok_or_else(|| field.fault("a shape or region needs a lattice, and this model is well mixed"))
    }

    /// A name, or a table with one key that says what kind of shape it is.
    fn read(&mut self, field: Field<'_>) -> Result<Shape> {
        self.made += 1;
        if self.made > MOST_SHAPES {
            return Err(field.fault(format_args!("a model may be built of at most {MOST_SHAPES} shapes")));
        }
        if !field.is_table() {
            let name = field.text()?;
            let unknown = || field.fault(format_args!("no shape or region above this line is named `{name}`"));
            return self.named.get(name).cloned().ok_or_else(unknown);
        }
        let [kind] = field.with_keys(KINDS)?.entries()?[..] else {
            return Err(field.fault(format_args!("`{}` needs exactly one of {}", field.name, KINDS.join(", "))));
        };
        match kind.name {
            "shape" => self.read(kind),
            "mask" => self.mask(kind),
            "mesh" => self.mesh(kind),
            "spheres" => self.spheres(kind),
            "union" => self.combine(kind, Shape::union),
            "intersection" => self.combine(kind, Shape::intersection),
            "difference" => self.combine(kind, Shape::difference),
            "dilate" => self.reshape(kind, "by", Shape::dilate),
            "erode" => self.reshape(kind, "by", Shape::erode),
            "shell" => self.reshape(kind, "thickness", Shape::shell),
            _ => self.solid(kind),
        }
    }

    fn solid(&self, kind: Field<'_>) -> Result<Shape> {
        let lattice = &self.lattice(kind)?;
        let (point, radius) = (|key| lengths(kind.need(key)?), || kind.need("radius")?.quantity(LENGTH));
        let middle = lattice.size().map(|side| side as f64 * lattice.spacing() / 2.0);
        let centre = || kind.get("centre").or(kind.get("center")).map_or(Ok(middle), lengths);
        kind.with_keys(match kind.name {
            "box" => &["from", "to"],
            "sphere" => &["centre", "center", "radius"],
            "ellipsoid" => &["centre", "center", "radii"],
            _ => &["from", "to", "radius"],
        })?;
        kind.locate(match kind.name {
            "box" => Shape::cuboid(lattice, point("from")?, point("to")?),
            "sphere" => Shape::sphere(lattice, centre()?, radius()?),
            "ellipsoid" => Shape::ellipsoid(lattice, centre()?, point("radii")?),
            "cylinder" => Shape::cylinder(lattice, point("from")?, point("to")?, radius()?),
            _ => Shape::capsule(lattice, point("from")?, point("to")?, radius()?),
        })
    }

    fn mask(&self, kind: Field<'_>) -> Result<Shape> {
        let file = if kind.is_table() { kind.with_keys(&["file", "label"])?.need("file")? } else { kind };
        let label = kind.optional("label", |label| label.whole())?;
        file.locate(mask::read(&self.folder.join(file.text()?), &self.lattice(kind)?, label))
    }

    fn mesh(&mut self, kind: Field<'_>) -> Result<Shape> {
        if !kind.is_table() || kind.get("unit").is_none() {
            return Err(
                kind.fault("a mesh's file has no unit of length, so write { file = \"cell.stl\", unit = \"1 um\" }")
            );
        }
        let (file, unit) = (kind.with_keys(&["file", "unit", "origin"])?.need("file")?, kind.need("unit")?);
        let metres = unit.locate(check_positive("the unit", unit.quantity(LENGTH)?))?;
        let (lattice, origin) = (self.lattice(kind)?, kind.optional("origin", lengths)?);
        let mesh = file.locate(read_mesh(self.folder.join(file.text()?)))?;
        let mesh = kind.locate(mesh.placed(metres, origin.unwrap_or_default()))?;

        let ([low, high], spacing) = (mesh.bounds(), lattice.spacing());
        let far = lattice.size().map(|side| side as f64 * spacing);
        if (0..3).any(|axis| low[axis] < -spacing / 2.0 || high[axis] > far[axis] + spacing / 2.0) {
            let [low, high, far] = [low, high, far].map(|point| point.map(|metres| (metres * 1e10).round() / 1e4));
            let overhang =
                format!("{} reaches from {low:?} to {high:?} µm, and the lattice from 0 to {far:?}", file.text()?);
            if origin.is_none() {
                return Err(
                    kind.fault(format_args!("{overhang}; check its `unit`, or give the `origin` of its coordinates"))
                );
            }
            self.warnings.push(format!("{overhang}, so the rest is cut off"));
        }
        // A fault of the device is not one of this line.
        Shape::mesh(&(self.device)()?, &lattice, &mesh).map_err(|error| match error {
            Error::InvalidArgument { .. } => file.fault(error),
            _ => error,
        })
    }

    fn spheres(&mut self, kind: Field<'_>) -> Result<Shape> {
        let radius = kind.with_keys(&["within", "radius", "fraction", "seed"])?.need("radius")?.quantity(LENGTH)?;
        let (fraction, seed) = (kind.need("fraction")?.pure()?, kind.optional("seed", |seed| seed.whole())?);
        let within = self.read(kind.need("within")?)?;
        let spheres = kind.locate(within.packed_spheres(radius, fraction, seed.unwrap_or(0)))?;
        let [filled, all] =
            [&spheres, &within].map(|shape| shape.mask().iter().filter(|&&inside| inside).count() as f64);
        if filled > 1.1 * fraction * all + 1.0 {
            self.warnings.push(format!(
                "whole spheres of that size fill {:.3} of their shape, and not {fraction}",
                filled / all
            ));
        }
        Ok(spheres)
    }

    fn combine(&mut self, kind: Field<'_>, join: fn(&Shape, &Shape) -> Result<Shape>) -> Result<Shape> {
        let mut shapes = kind.items().into_iter().map(|item| self.read(item));
        let first = shapes.next().ok_or_else(|| kind.fault(format_args!("`{}` needs a list of shapes", kind.name)))?;
        shapes.try_fold(first?, |so_far, next| join(&so_far, &next?))
    }

    fn reshape(&mut self, kind: Field<'_>, key: &str, change: fn(&Shape, f64) -> Result<Shape>) -> Result<Shape> {
        let distance = kind.with_keys(&["shape", key])?.need(key)?.quantity(LENGTH)?;
        change(&self.read(kind.need("shape")?)?, distance)
    }
}

fn lengths(field: Field<'_>) -> Result<[f64; 3]> {
    field.triple(|length| length.coordinate())
}
