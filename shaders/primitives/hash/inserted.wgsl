// For kernels that follow an insert, with one invocation for each pair.

#use primitives/hash/table

#read slots: u32
#read places: u32
#read state: u32

fn was_inserted(index: u32) -> bool { return index < places_len() && state_at(FAULT) == 0u; }
fn id_of(index: u32) -> u32 { return slots_at(places_at(index)) - 1u; }
