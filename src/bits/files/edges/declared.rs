//! What the comments and titles above an edge list declare.

use super::{ISOLATED, NAMED};
use crate::Result;
use crate::bits::files::numbers::words;
use crate::io::table::{Cells, Table};

#[derive(Default)]
pub(in crate::bits::files) struct Declared {
    /// The comments hold KONECT's header, or SNAP's, which is also the one that is written.
    pub(super) has_header: bool,
    /// The comments use the word `edges`, which a title above an adjacency matrix may do too.
    pub(in crate::bits::files) mentions_edges: bool,
    pub(in crate::bits::files) is_konect: bool,
    pub(super) is_bipartite: bool,
    /// The vertices on each side, from KONECT's second line.
    pub(super) sides: Option<[u64; 2]>,
    pub(super) has_names: bool,
    pub(super) isolated: Vec<String>,
    pub(super) says_directed: bool,
    pub(super) says_undirected: bool,
}

impl Declared {
    pub(in crate::bits::files) fn above(table: &mut Table) -> Result<Self> {
        let (mut declared, mut lines) = (Self::default(), table.comments.clone());
        for index in 0..if table.has_numbers { table.titles } else { 0 } {
            lines.extend(table.peek_line(index)?.map(|line| line.text.clone()));
        }
        for line in lines {
            match line.starts_with(ISOLATED) {
                true => declared.isolated.extend(Cells::of(&line).into_iter().skip(1)),
                false => declared.add(&line.to_lowercase()),
            }
        }
        Ok(declared)
    }

    fn add(&mut self, line: &str) {
        match Vec::from_iter(words(line).take(5))[..] {
            [kind @ ("sym" | "asym" | "bip"), ..] => {
                (self.has_header, self.is_konect, self.is_bipartite) = (true, true, kind == "bip");
                self.says_undirected |= kind == "sym";
            }
            [_, one, other] if self.is_konect && self.sides.is_none() => {
                self.sides = one.parse().ok().zip(other.parse().ok()).map(Into::into);
            }
            ["nodes:", _, "edges:", _] => self.has_header = true,
            _ => self.has_names |= line.starts_with(&NAMED.to_lowercase()),
        }
        let has = |wanted| line.split(|it: char| !it.is_alphabetic()).any(|word| word == wanted);
        self.says_directed |= has("directed") || (has("not") && has("undirected"));
        self.says_undirected |= has("undirected") || line.contains("not directed");
        self.mentions_edges |= has("edges") && !has("matrix");
    }
}
