//! Parsing and validating WGSL, with errors mapped back to where each line came from.

use std::error::Error as _;

use super::assemble::Origin;
use super::{Target, Variant};
use crate::Result;

pub(super) struct Validated {
    pub(super) text: String,
    pub(super) module: naga::Module,
    pub(super) info: naga::valid::ModuleInfo,
}

pub(super) fn validate(lines: &[(String, Origin)], variant: &Variant, target: &Target) -> Result<Validated> {
    let text: String = lines.iter().flat_map(|(line, _)| [line, "\n"]).collect();
    // The spans come with the most telling first, but a line of the user's tells them more than any of ours.
    let located = |spans: Vec<naga::Span>, message: String| {
        // An unclosed bracket is found just past the last line.
        let line_of = |span: naga::Span| lines.get(span.location(&text).line_number as usize - 1).or(lines.last());
        let origins =
            Vec::from_iter(spans.into_iter().filter(naga::Span::is_defined).filter_map(line_of).map(|line| line.1));
        let origin = origins.iter().find(|origin| origin.is_users()).or(origins.first());
        origin.unwrap_or(&Origin::Prelude).error(variant, message)
    };
    let module = naga::front::wgsl::parse_str(&text).map_err(|error| {
        // A value's span is where it was made. One of the wrong type is a mistake only where it is used.
        let mut labels = Vec::from_iter(error.labels());
        labels.sort_by_key(|(_, label)| !label.ends_with("is required here"));
        located(labels.into_iter().map(|(span, _)| span).collect(), error.message().to_owned())
    })?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), target.naga_capabilities());
    let info = validator.validate(&module).map_err(|error| {
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        let message = causes.fold(error.to_string(), |message, cause| format!("{message}: {cause}"));
        // The last span is the narrowest.
        let mut spans = Vec::from_iter(error.spans().map(|(span, _)| *span));
        spans.reverse();
        located(spans, message)
    })?;
    Ok(Validated { text, module, info })
}
