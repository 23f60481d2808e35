//! Replacing type aliases by what they stand for.
//!
//! naga makes each alias a type of its own, so that two aliases of one struct, or arrays of them,
//! don't match. Slots depend on their matching.

use std::collections::HashMap;

use super::assemble::Origin;

/// Removes the lines `alias NAME = TYPE;` of lanework's own text, and writes out each use.
pub(super) fn resolve(lines: &mut Vec<(String, Origin)>) {
    let is_ours = |origin: &Origin| !matches!(origin, Origin::Declaration(..));
    let mut aliases = HashMap::new();
    lines.retain(|(line, origin)| {
        let alias = line.strip_prefix("alias ").and_then(|rest| rest.strip_suffix(';')?.split_once(" = "));
        let Some((name, meaning)) = alias.filter(|_| is_ours(origin)) else { return true };
        aliases.insert(name.to_owned(), rewrite(meaning, &aliases));
        false
    });
    for (line, _) in lines.iter_mut().filter(|(_, origin)| is_ours(origin)) {
        *line = rewrite(line, &aliases);
    }
}

fn rewrite(line: &str, aliases: &HashMap<String, String>) -> String {
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
    let mut result = String::with_capacity(line.len());
    for piece in line.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        result.extend([aliases.get(word).map_or(word, String::as_str), &piece[word.len()..]]);
    }
    result
}
