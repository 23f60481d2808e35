// Walking along links, as far as the next splitter.
//
// One node in each block of LIST_SPACING is a splitter. A hash picks it, so that a regular list has no long gaps.

#use lib/scramble

const END = 0xffffffffu;
const NO_RANK = 0xffffffffu;
// No list is this long.
const FAR = 0x80000000u;

// END, or the only last node whose rank is 0. Any other then has the rank FAR.
#param root: u32
#read successors: u32

// The node may lie past the end of the last block.
fn splitter_of(block: u32) -> u32 { return block * LIST_SPACING + scramble(block) % LIST_SPACING; }

fn is_splitter(node: u32) -> bool { return splitter_of(node / LIST_SPACING) == node; }

// A node and the number of links to it, or END and the rank.
struct Hop {
    node: u32,
    links: u32,
}

fn walk(start: u32, most_links: u32) -> Hop {
    var hop = Hop(start, 0u);
    while hop.links < most_links {
        let next = successors_at(hop.node);
        if next >= successors_len() {
            return Hop(END, hop.links + select(FAR, 0u, params.root == END || params.root == hop.node));
        }
        hop = Hop(next, hop.links + 1u);
        if is_splitter(next) {
            break;
        }
    }
    return hop;
}
