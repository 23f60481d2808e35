//! Reading a model's attributes and arrays, with their sizes checked first.

use flate2::Crc;

use crate::Result;
use crate::io::hdf5::{Dataset, Group};
use crate::io::text::quote;

/// Reads a file's attributes and arrays, and collects the model's checksum and the warnings as it goes.
pub(super) struct Reader<'a> {
    pub(super) crc: &'a mut Crc,
    pub(super) warnings: Vec<String>,
}

/// An attribute that says how many there are of something.
pub(super) fn count(group: &Group, name: &str, most: u64) -> Result<usize> {
    let text = group.attribute(name)?.ok_or_else(|| group.fault(format!("the attribute {name} is missing")))?;
    let count = text.parse::<u64>().ok().filter(|&count| count <= most);
    count
        .map(|count| count as usize)
        .ok_or_else(|| group.fault(format!("{name} must be a whole number from 0 to {most}, but is {}", quote(&text))))
}

/// A dataset that must have this shape.
pub(super) fn shaped(group: &Group, name: &str, shape: &[usize]) -> Result<Dataset> {
    let dataset = group.dataset(name)?.ok_or_else(|| group.fault(format!("the dataset {name} is missing")))?;
    if !dataset.shape.iter().copied().eq(shape.iter().map(|&side| side as u64)) {
        return Err(dataset.fault(format!("the shape is {:?}, where the model's sizes give {shape:?}", dataset.shape)));
    }
    Ok(dataset)
}

impl Reader<'_> {
    /// Adds numbers that the model is made of to its checksum.
    pub(super) fn note(&mut self, words: impl IntoIterator<Item = u64>) {
        for word in words {
            self.crc.update(&word.to_le_bytes());
        }
    }

    /// An attribute that is there and not blank.
    pub(super) fn text(&mut self, group: &Group, name: &str) -> Result<Option<String>> {
        let text = group.attribute(name)?.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        self.crc.update(text.as_deref().unwrap_or_default().as_bytes());
        Ok(text)
    }

    /// An attribute that is a number, and not a negative one.
    pub(super) fn number(&mut self, group: &Group, name: &str) -> Result<Option<f64>> {
        let parse = |text: String| {
            let number = text.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
            number.ok_or_else(|| group.fault(format!("{name} must be a number, 0 or more, but is {}", quote(&text))))
        };
        self.text(group, name)?.map(parse).transpose()
    }

    pub(super) fn reals(&mut self, dataset: &Dataset) -> Result<Vec<f64>> {
        let mut numbers = dataset.numbers();
        let reals = (0..dataset.len()).map(|_| Ok(numbers.next()?.re)).collect::<Result<Vec<_>>>()?;
        self.note(reals.iter().map(|real| real.to_bits()));
        Ok(reals)
    }

    /// An array of whole numbers below `end`.
    pub(super) fn wholes(&mut self, group: &Group, name: &str, shape: &[usize], end: u64) -> Result<Vec<u64>> {
        let dataset = shaped(group, name, shape)?;
        let mut numbers = dataset.numbers();
        let wholes = (0..dataset.len()).map(|_| numbers.next_below(end)).collect::<Result<Vec<_>>>()?;
        self.note(wholes.iter().copied());
        Ok(wholes)
    }
}
