// Follows a kernel in which a user's WGSL has a loop, on a software adapter.
//
// Once an invocation's loops have made 65,535 turns in all, Mesa 22.3 gives every loop only one. This loop needs two, so
// it shows that. The runtime binds the word that it sets, and every read-back looks at it.

#write lanework_cut_loops: u32

fn check_users_loops() {
    var turns = 0u;
    for (var left = 2u * lanework_cut_loops_len(); left > 0u; left >>= 1u) {
        turns++;
    }
    if turns < 2u {
        lanework_cut_loops_set(0u, 1u);
    }
}
