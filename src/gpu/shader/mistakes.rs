//! Finding and wording the mistakes in a user's WGSL that naga would place badly or put in its own terms.

use std::collections::HashSet;

use super::Variant;
use super::aliases::words;
use super::assemble::Line;
use crate::{Error, Result};

/// Refuses what only a whole shader may declare, and what only a fragment shader may do.
pub(super) fn check_is_plain_code(code: &[Line], declared: &HashSet<String>, variant: &Variant) -> Result<()> {
    let is_derivative = |word: &str| {
        let stem = word.trim_end_matches("Coarse").trim_end_matches("Fine");
        matches!(stem, "dpdx" | "dpdy" | "fwidth") && !declared.contains(word)
    };
    let (mut depth, mut is_attribute) = (0, false);
    for (line, origin) in code {
        for (word, after) in words(line) {
            let mistake = match word {
                "var" | "override" if depth == 0 => {
                    Some(format!("only types, constants and functions can be declared here, and no `{word}`"))
                }
                "" | "must_use" | "diagnostic" => None,
                _ if is_attribute && depth == 0 => {
                    Some(format!("lanework supplies the entry point and the bindings, so remove `@{word}`"))
                }
                _ if word == "discard" || (after == "(" && is_derivative(word)) => {
                    Some(format!("`{word}` works only in a fragment shader"))
                }
                _ => None,
            };
            if let Some(message) = mistake {
                return Err(origin.error(variant, message));
            }
            is_attribute = after == "@" || (is_attribute && word.is_empty());
            depth += i32::from(after == "{") - i32::from(after == "}");
        }
    }
    Ok(())
}

/// Refuses the calls in which invocations meet, since those past the last index never come to them.
pub(super) fn check_runs_alone(code: &[Line], declared: &HashSet<String>, variant: &Variant) -> Result<()> {
    let meets = |word: &str| {
        let starts_a_call = |prefix| word.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
        ["workgroupBarrier", "storageBarrier", "textureBarrier"].contains(&word)
            || ["subgroup", "quad"].into_iter().any(starts_a_call)
    };
    for (line, origin) in code {
        if let Some((word, _)) =
            words(line).find(|&(word, after)| after == "(" && meets(word) && !declared.contains(word))
        {
            return Err(origin.error(variant, format_args!("each invocation runs alone, so it cannot call `{word}`")));
        }
    }
    Ok(())
}

const CONSTANTS: &str = "a literal is not a `T` or a `Real`; call `real_from_i32` or `real_from_f32`, or pass a #param";
const NUMBER_TYPES: &str = "`T` and `Real` are the kernel's number types; choose another name";

/// A part of naga's message about a custom kernel, and what to say instead. The first that is found counts.
const EXPLANATIONS: [(&str, &str); 13] = [
    ("lanework_bits", "WGSL's operators don't work on `T` and `Real`; call `t_add`, `t_less` and their like"),
    (
        "Abstract types may only appear",
        "a literal does not fit the other operand; an integer takes no decimal point, and a `T` or a `Real` takes no \
        operator, so call `t_add`, `t_scale` and their like",
    ),
    ("can't work with", "an operator cannot take these two types; convert one operand, as in `u32(k)`"),
    ("}` to `T`", CONSTANTS),
    ("}` to `Real`", CONSTANTS),
    ("to `array<vec4<u32>, 1>`", CONSTANTS),
    ("wgpu_f64", "not every adapter has `f64`; use `T` or `Real`"),
    ("redefinition of `params`", "`params` holds the parameters; choose another name"),
    ("redefinition of `T`", NUMBER_TYPES),
    ("redefinition of `Real`", NUMBER_TYPES),
    ("The `return` expression None", "the function must return a value on every path"),
    // For these two, naga gives only the place where the value was made.
    ("The `return` expression", "a value from this line is returned, but is not of the function's return type"),
    ("The `if` condition", "a value from this line is used as a condition, but is not a `bool`"),
];

/// Replaces naga's account of the commonest mistakes in a custom kernel, which speaks of the stubs or of its own
/// numbering. An error with no line takes that of `other`.
pub(super) fn explain(error: Error, other: impl FnOnce() -> Option<Error>) -> Error {
    let message = error.to_string();
    let Some((_, cause)) = message.split_once(": ") else { return error };
    let line_of = |error: &Error| {
        error.to_string().split(": ").next().filter(|place| place.starts_with("your")).map(str::to_owned)
    };
    let place = line_of(&error).or_else(|| line_of(&other()?)).unwrap_or("your kernel".into());
    let innermost = cause.rsplit(" is invalid: ").next().unwrap_or(cause);
    let explained = EXPLANATIONS.iter().find(|(sign, _)| cause.contains(sign));
    Error::shader(format!("{place}: {}", explained.map_or(innermost, |(_, explanation)| explanation)))
}
