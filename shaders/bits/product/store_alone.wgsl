// Adds to packs of C that no other invocation touches. A sum holds what `start_sum` gives.

#use bits/block x=c

#write c: vec4u

fn start_sum(pack: u32) -> vec4u {
    return c_at(pack);
}

fn finish_sum(pack: u32, sum: vec4u) {
    c_set(pack, sum);
}
