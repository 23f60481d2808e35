//! Reading the operands.

use std::path::Path;

use lanework::bits::{BitFile, BitMatrix, BitReader, BitWriter, Semiring};

use super::options::{OneMatrix, TwoMatrices};
use crate::context::Context;
use crate::outcome::Failure;
use crate::progress::spinner;

/// A matrix on the device, and its vertices if it came from a graph's file.
pub struct Operand {
    pub matrix: BitMatrix,
    pub vertices: Option<Vertices>,
}

#[derive(PartialEq)]
pub enum Vertices {
    Ids(Vec<u64>),
    Names(Vec<String>),
}

impl Vertices {
    pub fn of(file: &BitFile) -> Option<Self> {
        file.vertices.clone().map(Self::Ids).or_else(|| file.names.clone().map(Self::Names))
    }
}

impl OneMatrix {
    /// Reads an input, once it is known that the output can be written.
    pub fn read(&self, path: &Path, semiring: Semiring) -> lanework::Result<BitFile> {
        if let Some(output) = &self.output {
            BitWriter::new().check(output)?;
        }
        let _spinner = spinner(format!("reading {}", path.display()));
        let mut reader = BitReader::new(semiring).undirected(self.undirected).names(self.names);
        if let Some(format) = self.input_format {
            reader = reader.format(format);
        }
        if let Some((source, target)) = &self.columns {
            reader = reader.columns(source, target);
        }
        if let Some(has_heading) = self.heading {
            reader = reader.heading(has_heading);
        }
        reader.read(path)
    }

    pub fn load(&self, semiring: Semiring, context: &Context) -> lanework::Result<Operand> {
        upload(self.read(&self.a, semiring)?, context)
    }
}

impl TwoMatrices {
    pub fn load(&self, semiring: Semiring, context: &Context) -> Result<(Operand, Operand), Failure> {
        let (first, second) = (&self.first.a, &self.b);
        let (a, b) = (self.first.read(first, semiring)?, self.first.read(second, semiring)?);
        if Vertices::of(&a).zip(Vertices::of(&b)).is_some_and(|(one, other)| one != other) {
            return Err(Failure::bad_input(format!(
                "{} and {} are graphs with different vertices, so their rows and columns don't correspond",
                first.display(),
                second.display()
            )));
        }
        Ok((upload(a, context)?, upload(b, context)?))
    }
}

fn upload(file: BitFile, context: &Context) -> lanework::Result<Operand> {
    Ok(Operand { matrix: BitMatrix::new(context.gpu()?, &file.matrix)?, vertices: Vertices::of(&file) })
}
