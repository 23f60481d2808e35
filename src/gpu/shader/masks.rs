//! Keeping FXC from miscompiling the masks in a user's WGSL.
//!
//! It turns `(x & ((1u << n) - 1u)) >> s` into a mask after the shift, and takes a `flag &= u32(test)` that starts as 1
//! to stay 1. lanework's own kernels avoid both. In a user's functions, each `&` of integers gets a zero added that FXC
//! cannot see through.

use naga::{BinaryOperator, Expression, Scalar};

use super::assemble::Origin;
use super::validate::Validated;

/// A grid is never 2¹⁶ wide.
const ZERO: &str = "fn lanework_zero() -> u32 { return params.grid_width >> 16u; }";

/// Rewrites the `lines` that were `validated`, and says whether they changed.
pub(super) fn hide_from_fxc(lines: &mut Vec<(String, Origin)>, validated: &Validated) -> bool {
    let text = &validated.text;
    let line_and_column = |offset: usize| {
        let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        (text[..start].matches('\n').count(), offset - start)
    };
    let mut insertions = Vec::new();
    for (span, zero) in masks(validated) {
        if !lines[line_and_column(span.start).0].1.is_users() {
            continue;
        }
        let code = text[span.clone()].trim_end_matches(|c: char| c == ';' || c.is_whitespace());
        let start = span.start + code.find("&=").map_or(0, |operator| operator + 2);
        insertions.extend([(start, format!("({zero} + (")), (span.start + code.len(), "))".to_owned())]);
    }
    insertions.sort();
    for (offset, code) in insertions.iter().rev() {
        let (line, column) = line_and_column(*offset);
        lines[line].0.insert_str(column, code);
    }
    lines.extend((!insertions.is_empty()).then(|| (ZERO.to_owned(), Origin::Prelude)));
    !insertions.is_empty()
}

/// The text of each `&` or `&=` of integers, and a zero of their type.
fn masks(Validated { module, info, .. }: &Validated) -> impl Iterator<Item = (std::ops::Range<usize>, &'static str)> {
    module.functions.iter().flat_map(move |(handle, function)| {
        function.expressions.iter().filter_map(move |(at, expression)| {
            let Expression::Binary { op: BinaryOperator::And, .. } = expression else { return None };
            let zero = match info[handle][at].ty.inner_with(&module.types).scalar()? {
                Scalar::U32 => "lanework_zero()",
                Scalar::I32 => "i32(lanework_zero())",
                _ => return None,
            };
            Some((function.expressions.get_span(at).to_range()?, zero))
        })
    })
}
