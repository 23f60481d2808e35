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
    let located = |location: Option<naga::SourceLocation>, message: String| {
        // An unclosed bracket is found just past the last line.
        let line = location.and_then(|at| lines.get(at.line_number as usize - 1).or(lines.last()));
        line.map_or(Origin::Prelude, |&(_, origin)| origin).error(variant, message)
    };
    let module = naga::front::wgsl::parse_str(&text)
        .map_err(|error| located(error.location(&text), error.message().to_owned()))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), target.naga_capabilities());
    let info = validator.validate(&module).map_err(|error| {
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        let message = causes.fold(error.to_string(), |message, cause| format!("{message}: {cause}"));
        // The last span is the narrowest.
        located(error.spans().last().map(|(span, _)| span.location(&text)), message)
    })?;
    Ok(Validated { text, module, info })
}
