//! A scan of arrays that are longer than a binding: a section at a time, each on top of the total of those before it.

use super::passes::{Passes, ordered_tile};
use crate::gpu::Sections;
use crate::{Element, Recorder, Result, View, ViewMut};

impl Passes<'_> {
    pub(super) fn record_sections<T: Element>(
        &self,
        rec: &mut Recorder<'_>,
        sections: Sections,
        input: Option<View<'_, T>>,
        mut output: ViewMut<'_, T>,
    ) -> Result<()> {
        let mut sections: Vec<_> = sections.collect();
        if self.backward {
            sections.reverse();
        }
        let (mut identity, mut carry) = (rec.scratch::<T>(1)?, rec.scratch::<T>(1)?);
        Passes::new(self.operation).reduce(rec, output.view().slice(..0)?, identity.view_mut())?;
        rec.copy(&identity, &mut carry)?;
        for section in sections {
            let length = rec.section_length(self.length, &section)?;
            let part = Passes {
                flags: self.flags.map(|flags| flags.rows(&section, 1)).transpose()?,
                row_phase: self.row_length.map_or(0, |row_length| section.start % row_length),
                length: length.as_ref().map(Into::into),
                ..*self
            };
            let (input, output) =
                (input.map(|input| input.rows(&section, 1)).transpose()?, output.rows_mut(&section, 1)?);

            // The carry, each tile's total, and the identity. Their scan ends in the next carry.
            let tiles = section.len().div_ceil(ordered_tile::<T>(rec.gpu()));
            let mut prefixes = rec.scratch::<T>(tiles + 2)?;
            let mut heads = part.is_segmented().then(|| rec.scratch::<u32>(tiles + 2)).transpose()?;
            rec.copy(&carry, prefixes.slice_mut(..1)?)?;
            rec.copy(&identity, prefixes.slice_mut(tiles + 1..)?)?;
            if let Some(heads) = &mut heads {
                // Backward, a segment that starts with the section passes nothing on.
                let starts_a_row = self.backward && self.row_length.is_some() && part.row_phase == 0;
                rec.fill(&mut *heads, u32::from(starts_a_row))?;
                if let Some(flags) = part.flags.filter(|_| self.backward && !starts_a_row) {
                    rec.copy(flags.slice(..1)?, heads.slice_mut(tiles + 1..)?)?;
                }
            }
            let tile_heads = heads.as_mut().map(|heads| heads.slice_mut(1..=tiles)).transpose()?;
            part.totals(rec, input.unwrap_or(output.view()), prefixes.slice_mut(1..=tiles)?, tile_heads)
                .read_some("length", part.length)
                .workgroups(tiles)?;
            part.of_totals(heads.as_ref()).record(rec, None, prefixes.view_mut())?;
            rec.copy(prefixes.slice(tiles + 1..)?, &mut carry)?;
            part.tiles(rec, input, output, prefixes.view(), true)?;
        }
        Ok(())
    }
}
