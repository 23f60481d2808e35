// `before(a, b)` for substrings of any length, in under 200 loop iterations.
//
// Two chunks have the same name exactly if they have the same bytes. So a shared prefix is skipped in the largest
// chunks, then in smaller ones, and at most one of the smallest is compared byte by byte.

#use primitives/strings/text
#use primitives/strings/chunks

// The smallest chunks have 2^`first_bits` bytes, and each level's are 2^`step_bits` times the size of those below.
#param first_bits: u32
#param step_bits: u32
// The levels that have their names.
#param levels: u32
#$access names: u32

// The bytes of whole equal chunks at the start of both substrings, up to `limit`.
fn skip_equal_chunks(starts: vec2u, limit: u32) -> u32 {
    var offset = 0u;
    for (var level = params.levels; level > 0u; level--) {
        let bits = params.first_bits + (level - 1u) * params.step_bits;
        let steps = min((limit - offset) >> bits, 1u << params.step_bits);
        for (var step = 0u; step < steps; step++) {
            if names_at(name_index(starts.x + offset, bits)) != names_at(name_index(starts.y + offset, bits)) {
                break;
            }
            offset += 1u << bits;
        }
    }
    return offset;
}

fn before(a: T, b: T) -> bool {
    if a.x != b.x {
        return a.x < b.x;
    }
    let limit = min(a.z, b.z);
    var offset = 4u;
    if limit >> params.first_bits != 0u {
        offset = skip_equal_chunks(vec2u(a.y, b.y), limit);
    }
    let end = min(limit, offset + (1u << params.first_bits));
    for (; offset < end; offset += 4u) {
        let words = vec2u(word_at(a.y + offset), word_at(b.y + offset));
        if words.x != words.y {
            let first = leading(words.x, limit - offset);
            let second = leading(words.y, limit - offset);
            return first < second || (first == second && a.z < b.z);
        }
    }
    return a.z < b.z;
}
