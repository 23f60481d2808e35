//! Matrix Market files, with what QDistRnd's MTXE adds for codes: a declared field, and stabilisers as complex numbers.

use num_complex::Complex64;

use super::BitFile;
use super::arrays::from_triplets;
use crate::Result;
use crate::bits::Semiring;
use crate::io::Triplets;
use crate::io::input::Origin;
use crate::io::matrix_market::{Header, read_triplets};
use crate::io::text::{Lines, quote};

/// Fails for a comment such as `Field: GF(3)`.
pub(super) fn check_field(comment: &str, origin: &Origin) -> Result<()> {
    let Some((key, value)) = comment.split_once(':') else { return Ok(()) };
    let field = value.split_whitespace().next().unwrap_or_default().trim_end_matches([',', ';', '"']);
    let is_declared =
        key.trim().eq_ignore_ascii_case("field") && field.contains(|it: char| it.is_numeric() || it == '(');
    if is_declared && !["gf(2)", "gf(2^1)", "gf2", "2"].contains(&field.to_lowercase().as_str()) {
        return Err(origin.fault(None, format!("the file declares the field {}, but only GF(2) is read", quote(field))));
    }
    Ok(())
}

/// In a complex file, each column becomes two: the real parts, which are X, and then the imaginary ones, which are Z.
pub(super) fn read(banner: &str, mut lines: Lines, semiring: Semiring) -> Result<BitFile> {
    let origin = lines.origin().clone();
    for line in String::from_utf8_lossy(lines.ahead()).split(['\n', '\r']) {
        if let Some(comment) = line.trim_start().strip_prefix('%') {
            check_field(comment.trim_start_matches('%'), &origin)?;
        }
    }
    let header = Header::read(banner, &mut lines)?;
    let kind = Vec::from_iter(banner.split_whitespace().skip(2)).join(" ");
    if !kind.eq_ignore_ascii_case("coordinate complex general") {
        return Ok(from_triplets(&origin, &read_triplets(&header, lines)?, semiring)?.into());
    }
    let pairs = read_triplets::<Complex64>(&header, lines)?;
    let parts = pairs.iter().flat_map(|(row, qubit, pair)| [(row, 2 * qubit, pair.re), (row, 2 * qubit + 1, pair.im)]);
    let entries = Triplets::from_entries(pairs.rows(), pairs.columns().saturating_mul(2), parts);
    let matrix =
        from_triplets(&origin, &entries.map_err(|error| origin.fault(None, error.to_string()))?, Semiring::Gf2)?;
    Ok(BitFile { holds_stabilisers: true, ..matrix.into() })
}
