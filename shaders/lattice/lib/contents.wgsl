// What one site holds, in order of species, which is the same whatever order the particles arrived in.

const MOST_SPECIES = 32u;

struct Contents {
    len: u32,
    // Whether a species found no room.
    overfull: bool,
}

// An entry for each species that the site holds:
// bits  0..16  its count, which is not 0
// bits 16..32  the species
// The entries are not a field of `Contents`, because FXC cannot write to a run-time index of an array in a struct.
alias Entries = array<u32, MOST_SPECIES>;

fn entry_count(entry: u32) -> u32 { return entry & 0xffffu; }
fn entry_species(entry: u32) -> u32 { return entry >> 16u; }

// Adds `added` to the count of `species` if `kept` is 1, or replaces the count by it if `kept` is 0.
// Counts wrap at 2^16, so only the low half of `added` matters, and 0xffff takes one particle away.
fn change(contents: ptr<function, Contents>, entries: ptr<function, Entries>, species: u32, kept: u32, added: u32) {
    let len = (*contents).len;
    var at = 0u;
    while at < len && entry_species((*entries)[at]) < species {
        at++;
    }
    let found = select(0xffff0000u, (*entries)[at % MOST_SPECIES], at < len);
    let present = entry_species(found) == species;
    let count = (select(0u, found, present) * kept + added) & 0xffffu;
    if count == 0u {
        if present {
            for (; at + 1u < len; at++) {
                (*entries)[at] = (*entries)[at + 1u];
            }
            (*contents).len = len - 1u;
        }
    } else if present || len < MOST_SPECIES {
        // Later entries are carried upwards. Mesa 22.3's GL driver loses them if they are moved from the end down.
        var carried = (species << 16u) | count;
        for (let last = select(len, at, present); at <= last; at++) {
            let displaced = (*entries)[at];
            (*entries)[at] = carried;
            carried = displaced;
        }
        (*contents).len = len + u32(!present);
    } else {
        (*contents).overfull = true;
    }
}
