// Lists the strings, or their chunks of one size, as substrings to sort. One invocation owns one substring.

#use primitives/strings/text
#use primitives/strings/offsets
#use primitives/strings/search at=boundary

// Chunks have 2^`bits` bytes. With 0, the substrings are whole strings.
#param bits: u32
#write substrings: T

// The start and length of the chunk that starts in an aligned block, and so covers its last byte. It may be empty.
fn chunk_span(block: u32) -> vec2u {
    let size = 1u << params.bits;
    let last_byte = block * size + size - 1u;
    let whole = span_after(last_at_or_before(last_byte, boundary_count() - 1u));
    let start = block * size + whole.x % size;
    return select(vec2u(), vec2u(start, size), whole.x <= last_byte && start + size <= whole.x + whole.y);
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= substrings_len() {
        return;
    }
    var span: vec2u;
    if params.bits == 0u {
        span = string_span(index);
    } else {
        span = chunk_span(index);
    }
    var prefix = 0u;
    if span.y > 0u {
        prefix = leading(word_at(span.x), span.y);
    }
    substrings_set(index, vec4u(prefix, span, index));
}
