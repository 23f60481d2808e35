// What one site holds, in order of species, which is the same whatever order the particles arrived in.

const MOST_SPECIES = 32u;

struct Contents {
    len: u32,
    // Whether a species found no room.
    overfull: bool,
}

// Each has a species in the high half, and its count, which is not 0, in the low half.
// They are not part of `Contents`, because FXC cannot write to a run-time index of an array in a struct.
alias Entries = array<u32, MOST_SPECIES>;

// Sets the count of `species` to `kept` times what it is, plus `added`, modulo 2^16.
fn change(contents: ptr<function, Contents>, entries: ptr<function, Entries>, species: u32, kept: u32, added: u32) {
    let len = (*contents).len;
    var at = 0u;
    while at < len && (*entries)[at] >> 16u < species {
        at++;
    }
    let found = select(0xffff0000u, (*entries)[at % MOST_SPECIES], at < len);
    let present = found >> 16u == species;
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
