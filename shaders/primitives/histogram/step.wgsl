// One step of an invocation: `$packs` packs, whose loads overlap.

const STEP_PACKS = u32($packs);

fn count_step(lane: u32, first: u32, end: u32) {
    var held: array<array<T, T_PACK>, STEP_PACKS>;
    #for k in 0..$packs
    held[$k] = samples_pack(first + $k * WORKGROUP);
    #end
    #for k in 0..$packs
    count_pack(lane, first + $k * WORKGROUP, held[$k], end);
    #end
}
