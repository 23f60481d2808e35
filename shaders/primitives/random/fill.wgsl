// Fills output with random numbers. One block of the generator makes one pack, and one invocation writes one.
// Traffic: the output once.

#use lib/threefry
#use primitives/random/$distribution

#param key: vec4u
#param first_counter: vec4u
// The values of the first block that come before the output. If there are any, each pack draws on two blocks.
#param skipped: u32
#write_packed output: T

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    var items: array<T, T_PACK>;
    for (var part = 0u; part <= min(params.skipped, 1u); part++) {
        var counter = params.first_counter;
        counter.x += pack + part;
        counter.y += u32(counter.x < params.first_counter.x);
        let drawn = draw(threefry(counter, params.key));
        #for place in 0..T_PACK
        #for k in 0..T_PACK
        items[$place] = t_select(items[$place], drawn[$k], $place + params.skipped == part * T_PACK + $k);
        #end
        #end
    }
    output_set_pack(pack, items);
}
