//! Replacing type aliases by what they stand for.
//!
//! naga makes each alias a type of its own, so that two aliases of one struct, or arrays of them,
//! don't match. Slots depend on their matching.

use std::collections::HashMap;

use super::assemble::Origin;

/// Removes the lines `alias NAME = TYPE;` of lanework's own text, and writes out each use.
pub(super) fn resolve(lines: &mut Vec<(String, Origin)>) {
    let mut aliases = HashMap::new();
    lines.retain(|(line, origin)| {
        let alias = line.strip_prefix("alias ").and_then(|rest| rest.strip_suffix(';')?.split_once(" = "));
        let Some((name, meaning)) = alias.filter(|_| !origin.is_users()) else { return true };
        aliases.insert(name.to_owned(), rewrite(meaning, &aliases));
        false
    });
    for (line, _) in lines.iter_mut().filter(|(_, origin)| origin.uses_our_aliases()) {
        *line = rewrite(line, &aliases);
    }
}

/// Splits a line into words, which may be empty, each with the character that ends it.
pub(super) fn words(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
    line.split_inclusive(ends_word).map(move |piece| piece.split_at(piece.trim_end_matches(ends_word).len()))
}

/// An alias starts with a capital letter.
pub(super) fn rewrite(line: &str, aliases: &HashMap<String, String>) -> String {
    // Every line of every shader comes through here, and `words` is several times slower in a debug build.
    let (bytes, mut result) = (line.as_bytes(), String::new());
    let (mut copied, mut start) = (0, 0);
    while start < bytes.len() {
        let mut end = start;
        while end < bytes.len() && matches!(bytes[end], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..) {
            end += 1;
        }
        if bytes[start].is_ascii_uppercase()
            && let Some(meaning) = aliases.get(&line[start..end])
        {
            result.extend([&line[copied..start], meaning]);
            copied = end;
        }
        start = end + 1;
    }
    result + &line[copied..]
}
