// The values that follow their keys, a word or less at a time. A value is `$parts` elements of U.

// Empty when each value is the index of its key, counted from `first_index`.
#param first_index: u32
#read values: U
#write sorted_values: U

// This leaves room in a slot for the stored digit. See the table in sort/scatter.
const PLACE_SHIFT = 16u;

var<private> held_values: array<u32, SORT_KEYS>;

var<workgroup> zero_word: u32;

fn prepare_values(lane: u32) {
    if lane == 0u {
        zero_word = 0u;
    }
}

// A zero that the compiler cannot see. It stops addresses from being kept from one round to the next, which would take
// so many registers that fewer workgroups could run.
fn hidden_zero() -> u32 { return select(0u, zero_word, SORT_ROUNDS > 1u); }

// Values past the end of the array are rubbish.
fn load_values(lane: u32, start: u32, part: u32) {
    if values_len() != 0u {
        #for k in 0..SORT_KEYS
        held_values[$k] = u_to_bits(values_at((start + unsorted_place(lane, $k)) * $parts + part)).x;
        #end
    } else {
        #for k in 0..SORT_KEYS
        held_values[$k] = params.first_index + start + unsorted_place(lane, $k);
        #end
    }
}

fn store_value(lane: u32, step: u32, slot: u32, part: u32) {
    let destination = shifts[stored_digit_of(slot)] + step * WORKGROUP + lane;
    sorted_values_set(destination * $parts + part, u_from_bits(vec4u(exchanged_word(lane, step, 0u))));
}

// Exchanges and stores the values. The caller has begun loading their first part, so that it arrives while the keys go
// out.
fn move_values(lane: u32, start: u32, count: u32) {
    for (var part = 0u; part < $parts; part++) {
        if part > 0u {
            load_values(lane, start, part);
        }
        #for r in 0..SORT_ROUNDS
        workgroupBarrier();
        refresh_slots();
        #for k in 0..SORT_KEYS
        exchange_word(slots[$k], $r, 0u, held_values[$k]);
        #end
        workgroupBarrier();
        #for k in 0..SORT_KEYS
        if $k / ROUND_KEYS == $r && $k * WORKGROUP + lane < count {
            store_value(lane, $k, slots[$k], part);
        }
        #end
        #end
    }
}
