// Copies the strings that `order` names to their new offsets. Traffic: each byte is read once and written once.
//
// One invocation owns 16 bytes of the output, so long and short strings cost the same. It finds the strings
// that they belong to by binary search.

#use primitives/strings/text
#use primitives/strings/offsets
#use primitives/strings/search at=new_offsets_at

#read order: u32
#read new_offsets: u32
#write_packed gathered: U

// Where the byte at `position` of the output comes from, and how many bytes of its string are left from there.
fn source_of(position: u32) -> vec2u {
    let index = last_at_or_before(position, order_len());
    let span = string_span(order_at(index));
    let offset = min(position - new_offsets_at(index), span.y);
    return vec2u(span.x + offset, span.y - offset);
}

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    let total = min(new_offsets_at(order_len()), gathered_len());
    if pack * 16u >= total {
        return;
    }
    var source = source_of(pack * 16u);
    var words = array<u32, 4>();
    if source.y >= 16u {
        #for k in 0..4
        words[$k] = word_at(source.x + 4u * $k);
        #end
    } else {
        for (var byte = 0u; byte < min(total - pack * 16u, 16u); byte++) {
            if source.y == 0u {
                source = source_of(pack * 16u + byte);
            }
            // A string is missing only if the total has wrapped around.
            if source.y > 0u {
                words[byte / 4u] |= u_to_bits(bytes_at(source.x)).x << (8u * (byte % 4u));
                source = vec2u(source.x + 1u, source.y - 1u);
            }
        }
    }
    gathered_set_pack_within(pack, u_unpack(vec4u(words[0], words[1], words[2], words[3])), total);
}
