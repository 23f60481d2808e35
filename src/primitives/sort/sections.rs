//! A pass of a radix sort over arrays that are longer than a binding.
//!
//! Each section's digits are counted, which gives each of its 256 runs a place in the whole output. Where one launch can
//! bind all of the output, a section is scattered straight there. Otherwise it is scattered within scratch, and its runs
//! are moved from there, at twice the traffic.

use super::key::Key;
use super::passes::{DIGITS, Pass, Values};
use crate::gpu::Sections;
use crate::primitives::placement::{self, Runs};
use crate::primitives::{Scan, Sum};
use crate::{Element, Recorder, Result, View, ViewMut};

/// The scatter's arrays other than its two outputs.
const OTHER_BINDINGS: usize = 5;

/// Each store tests every segment, so past this many the way through scratch is quicker.
const MOST_SEGMENTS: usize = 8;

pub(super) fn record<K: Key, U: Element>(
    rec: &mut Recorder<'_>,
    pass: Pass<'_>,
    keys: View<'_, K>,
    mut sorted: Option<ViewMut<'_, K>>,
    mut values: Option<Values<'_, U>>,
) -> Result<()> {
    placement::check_places("a sort", keys.len())?;
    let (from, parts) = values.as_ref().map_or((None, 0), |values| (values.from, values.parts));
    let has = rec.gpu().capabilities();
    let segments = [
        sorted.as_ref().map_or(1, |sorted| sorted.view().segment_count()),
        values.as_ref().map_or(1, |values| values.to.view().segment_count()),
    ];
    let is_direct = segments.iter().all(|&count| count <= MOST_SEGMENTS)
        && OTHER_BINDINGS + segments[0] + segments[1] <= has.storage_bindings as usize
        && keys.len() as u64 * parts.max(1) as u64 <= 1 << 31;
    let widest_item = size_of::<K>().max(parts * size_of::<U>());
    let sections =
        Sections::new(keys.len()).of(keys, 1).of_some(from, parts).at_most(has.binding_bytes as usize / widest_item);

    let (mut starts, mut counted) = (rec.scratch::<u32>(DIGITS)?, Vec::new());
    rec.fill(&mut starts, 0)?;
    for section in sections {
        let length = rec.section_length(pass.length, &section)?;
        let counts =
            Pass { length: length.as_ref().map(Into::into), ..pass }.count(rec, keys.rows(&section, 1)?, None)?;
        placement::advance(rec, starts.view_mut(), counts.totals()?)?;
        counted.push((section, length, counts));
    }
    Scan::exclusive(Sum).record_in_place(rec, &mut starts)?;

    for (section, length, counts) in counted {
        let pass = Pass { length: length.as_ref().map(Into::into), first_index: section.start as u32, ..pass };
        let (keys, from) = (keys.rows(&section, 1)?, from.map(|from| from.rows(&section, parts)).transpose()?);
        let (sorted, to) = (sorted.as_mut().map(ViewMut::view_mut), values.as_mut().map(|values| values.to.view_mut()));
        if is_direct {
            let values = to.map(|to| Values { from, to, parts });
            pass.scatter(rec, keys, &counts, Some(starts.view()), sorted, values)?;
        } else {
            let mut near_keys = sorted.is_some().then(|| rec.scratch::<K>(section.len())).transpose()?;
            let mut near_values = to.is_some().then(|| rec.scratch::<U>(section.len() * parts)).transpose()?;
            let values = near_values.as_mut().map(|to| Values { from, to: to.view_mut(), parts });
            pass.scatter(rec, keys, &counts, None, near_keys.as_mut().map(Into::into), values)?;
            let runs = Runs { starts: starts.view(), lengths: counts.totals()? };
            if let (Some(near), Some(sorted)) = (&near_keys, sorted) {
                runs.place(rec, near.view(), sorted, 1)?;
            }
            if let (Some(near), Some(to)) = (&near_values, to) {
                runs.place(rec, near.view(), to, parts)?;
            }
        }
        placement::advance(rec, starts.view_mut(), counts.totals()?)?;
    }
    Ok(())
}
