//! A compaction of arrays that are longer than a binding: each section is compacted in scratch, and appended from there.

use super::{Also, Compact, Test};
use crate::gpu::{Kernel, Sections};
use crate::primitives::placement::{self, Runs};
use crate::{Element, Recorder, Result, View, ViewMut};

pub(in crate::primitives) static LENGTHS: Kernel = Kernel::new("primitives/compact/lengths");

impl<T: Element, A: Element> Compact<'_, T, A> {
    pub(super) fn record_sections(
        &self,
        rec: &mut Recorder<'_>,
        sections: Sections,
        input: View<'_, T>,
        mut output: ViewMut<'_, T>,
        mut also: Also<'_, T>,
        count: ViewMut<'_, u32>,
    ) -> Result<()> {
        placement::check_places("a compaction", input.len())?;
        output.check_apart_from(input, "the input and the output of a compaction")?;
        // Each holds a word for the kept elements and one for the rest.
        let (mut starts, mut lengths) = (rec.scratch::<u32>(2)?, rec.scratch::<u32>(2)?);
        rec.fill(&mut starts, 0)?;
        // This leaves room in scratch for an index of each element, and for one more.
        let most = rec.gpu().capabilities().binding_bytes as usize / size_of::<T>().max(4) / 2;
        for section in sections.at_most(most) {
            // `unique` compares each element with the one before it, so it starts one element early.
            let overlap = usize::from(matches!(self.test, Test::Changed) && section.start > 0);
            let section = section.start - overlap..section.end;
            let length = rec.section_length(self.length, &section)?;
            let test = match self.test {
                Test::Flagged(flags) => Test::Flagged(flags.rows(&section, 1)?),
                other => other,
            };
            let part = Compact { test, length: length.as_ref().map(Into::into), element: self.element };

            let room = |is_wanted| if is_wanted { section.len() } else { 0 };
            let mut kept = rec.scratch::<T>(section.len())?;
            let mut rest = rec.scratch::<T>(room(matches!(also, Also::Rest(_))))?;
            let mut indices = rec.scratch::<u32>(room(matches!(also, Also::Indices(..))))?;
            let near = match also {
                Also::Nothing => Also::Nothing,
                Also::Rest(_) => Also::Rest(rest.view_mut()),
                Also::Indices(..) => Also::Indices(indices.view_mut(), section.start as u32),
            };
            part.launch(rec, input.rows(&section, 1)?, kept.view_mut(), near, lengths.slice_mut(..1)?)?;
            let launch =
                rec.launch(LENGTHS.plain()).param("capacity", section.len() as u32).param("overlap", overlap as u32);
            launch.read_some("length", part.length).write("lengths", &mut lengths).workgroups(1)?;

            // No element moves towards the end, so only the outputs up to the end of this section need be bound.
            let run = |side| Runs { starts: starts.view().element(side), lengths: lengths.view().element(side) };
            run(0).place(rec, kept.slice(overlap..)?, output.slice_mut(..section.end)?, 1)?;
            match &mut also {
                Also::Nothing => {}
                Also::Rest(all) => run(1).place(rec, rest.view(), all.slice_mut(..section.end)?, 1)?,
                Also::Indices(all, _) => {
                    run(0).place(rec, indices.slice(overlap..)?, all.slice_mut(..section.end)?, 1)?
                }
            }
            placement::advance(rec, starts.view_mut(), lengths.view())?;
        }
        rec.copy(starts.slice(..1)?, count)
    }
}
