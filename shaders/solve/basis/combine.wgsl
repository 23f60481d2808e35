// Adds multiples of a panel's vectors to y, or to zero. One invocation owns one pack. Traffic: each vector once.

#use solve/basis/vectors access=read_packed

#param keeps_y: u32
// Whether the factors are the results of basis/dots for y, whose parts along the vectors are to be taken out.
#param removes: u32
#read factors: T
#write_packed y: T

fn factor_of(vector: u32) -> T {
    let factor = factors_at((params.first + min(vector, params.count - 1u)) << params.removes);
    return t_select(t_zero(), t_select(factor, t_neg(factor), params.removes != 0u), vector < params.count);
}

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    var sum = Pack();
    if params.keeps_y != 0u {
        sum = y_pack(pack);
    }
    for (var vector = 0u; vector < params.count; vector += BASIS_TERMS) {
        #loop v in 0..BASIS_TERMS
        sum = add_multiple(sum, factor_of(vector + $v), vector_pack(vector + $v, pack));
        #end
    }
    y_set_pack(pack, sum);
}
