//! A user's WGSL: the declarations of their element types, and their functions.
//!
//! It is checked on its own, so that an error speaks of it alone. Then each name that it declares gets
//! the prefix `user_`, so that none can clash with a kernel's, now or in a later release. It is never
//! searched for directives or `$names`.

use std::collections::HashSet;

use super::aliases::{self, words};
use super::assemble::{Line, Origin};
use super::mistakes::check_is_plain_code;
use super::validate::validate;
use super::{Target, Variant};
use crate::scalar::Source;
use crate::{Error, Result, WgslType};

/// The lines to add to a module, among which are an alias for each slot of a declared type and any
/// `enable` directives. `signatures` are the functions that the kernel calls.
pub(super) fn lines(
    variant: &Variant,
    target: &Target,
    slots: &[(&str, WgslType)],
    signatures: &[String],
) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    let mut seen = HashSet::new();
    for (_, element) in slots {
        match element.source {
            Source::Declaration(text) if seen.insert(text) => {
                lines.extend(without_comments(text, |number| Origin::Declaration(element.name, number), variant)?);
            }
            Source::Fragment if variant.user.is_some() => lines.extend(enable_for(element, target)?),
            _ => {}
        }
    }
    lines.extend(without_comments(variant.user.unwrap_or_default(), Origin::Functions, variant)?);
    lines.sort_by_key(|(line, _)| !is_enable(line));
    let names = declared_names(&lines);
    check_is_plain_code(&lines, &names, variant)?;
    if !lines.is_empty() || !signatures.is_empty() {
        check(&lines, variant, target, slots, signatures)?;
    }

    let mut renamer = Renamer::new(names);
    lines.iter_mut().for_each(|(line, _)| *line = renamer.rename(line));
    for (slot, element) in slots.iter().filter(|(_, element)| element.source != Source::Fragment) {
        lines.push((format!("alias {slot} = {};", renamer.rename(element.name)), Origin::Prelude));
    }
    Ok(lines)
}

pub(super) fn has_loop(text: &str) -> bool {
    words(text).any(|(word, _)| matches!(word, "loop" | "for" | "while"))
}

pub(super) fn is_enable(line: &str) -> bool {
    line.trim_start().starts_with("enable ")
}

/// A user's functions see a built-in type as WGSL's own, so the adapter must have it.
fn enable_for(element: &WgslType, target: &Target) -> Result<Option<Line>> {
    match element.name {
        "u32" | "i32" | "f32" => Ok(None),
        "u64" | "i64" if target.int64 => Ok(None),
        "f64" if target.f64 => Ok(Some(("enable wgpu_f64;".into(), Origin::Prelude))),
        name => Err(Error::Unsupported {
            message: format!(
                "WGSL has no type {name} on this adapter, so your functions cannot take it; use a struct of your own"
            ),
        }),
    }
}

fn check(
    lines: &[Line],
    variant: &Variant,
    target: &Target,
    slots: &[(&str, WgslType)],
    signatures: &[String],
) -> Result<()> {
    validate(lines, variant, target)?;
    // naga's GLSL writer drops these attributes, so GL would read the members from other places.
    let moves_member =
        |line: &str| ["@align", "@size"].iter().any(|attribute| line.replace(' ', "").contains(attribute));
    if let Some((_, origin)) =
        lines.iter().find(|(line, origin)| matches!(origin, Origin::Declaration(..)) && moves_member(line))
    {
        return Err(origin.error(variant, "not every back end honours `@align` and `@size`; pad with members instead"));
    }
    let types = slots.iter().map(|(slot, element)| (slot.to_string(), element.name.to_owned())).collect();
    for signature in signatures {
        let signature = aliases::rewrite(signature, &types);
        let (name, rest) = signature.trim_start_matches("fn ").split_once('(').unwrap_or_default();
        let arguments: Vec<_> = words(rest).filter(|(_, after)| *after == ":").map(|(word, _)| word).collect();
        let call = format!("fn lanework_probe({rest} {{ return {name}({}); }}", arguments.join(", "));
        if validate(&[lines, &[(call, Origin::Prelude)]].concat(), variant, target).is_err() {
            return Err(Error::shader(format!("your WGSL must define `{signature}`")));
        }
    }
    Ok(())
}

/// The lines of a text, with a space for each comment. Block comments nest. `origin` takes a line's number.
pub(super) fn without_comments(text: &str, origin: impl Fn(usize) -> Origin, variant: &Variant) -> Result<Vec<Line>> {
    let (mut lines, mut open_comments) = (Vec::new(), Vec::new());
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let (mut code, mut letters) = (String::new(), line.chars().peekable());
        while let Some(letter) = letters.next() {
            match (letter, letters.peek(), open_comments.len()) {
                ('/', Some('/'), 0) => break,
                ('/', Some('*'), _) => open_comments.push(number),
                ('*', Some('/'), depth @ 1..) => open_comments.truncate(depth - 1),
                (_, _, 0) => {
                    code.push(letter);
                    continue;
                }
                _ => continue,
            }
            letters.next();
            code.push(' ');
        }
        lines.push((code, origin(number)));
    }
    match open_comments.first() {
        Some(&number) => Err(origin(number).error(variant, "this `/*` has no `*/`")),
        None => Ok(lines),
    }
}

/// The names that are declared outside any function.
pub(super) fn declared_names(lines: &[Line]) -> HashSet<String> {
    let (mut names, mut depth, mut previous) = (HashSet::new(), 0, "");
    for (word, after) in lines.iter().flat_map(|(line, _)| words(line)) {
        if !word.is_empty() {
            if depth == 0 && matches!(previous, "fn" | "struct" | "alias" | "const") {
                names.insert(word.to_owned());
            }
            previous = word;
        }
        depth += i32::from(after == "{") - i32::from(after == "}");
    }
    names
}

/// What every name that a user declares is given in front.
pub(super) const PREFIX: &str = "user_";

/// Gives the names that a user declares the [`PREFIX`]. So that none then meets a local variable's, any name that already
/// starts so gets it too.
pub(super) struct Renamer {
    names: HashSet<String>,
    in_struct: bool,
    /// Whether the last thing so far, perhaps on an earlier line, was a `.` or an `@`.
    expects_member: bool,
}

impl Renamer {
    pub(super) fn new(names: HashSet<String>) -> Self {
        Self { names, in_struct: false, expects_member: false }
    }

    /// Members, swizzles and attributes keep their names.
    pub(super) fn rename(&mut self, line: &str) -> String {
        let (mut result, mut rest) = (String::new(), line);
        for (word, after) in words(rest) {
            rest = &rest[word.len()..];
            let is_member = self.expects_member || (self.in_struct && rest.trim_start().starts_with(':'));
            let is_renamed = !is_member && (self.names.contains(word) || word.starts_with(PREFIX));
            result.extend([if is_renamed { PREFIX } else { "" }, word, after]);
            self.in_struct = (self.in_struct || word == "struct") && after != "}";
            if !word.is_empty() || !after.trim().is_empty() {
                self.expects_member = matches!(after, "." | "@");
            }
            rest = &rest[after.len()..];
        }
        result
    }
}
