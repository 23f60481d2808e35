// The shares of conj(v) . x and conj(v) . y, for each vector v of a panel and then for v = x.
//
// A workgroup takes BASIS_DOTS vectors over one of `chunks` parts of the rows. Those with the same rows run side by side,
// and so share x and y in the cache. Traffic: each vector once.

#use solve/basis/vectors access=read_packed
#use lib/workgroup_reduce name=workgroup_pair T=Pair combine=pair_add

#param chunks: u32
#read_packed x: T
#read_packed y: T
#write shares: T

alias Pair = array<T, 2>;

fn pair_add(a: Pair, b: Pair) -> Pair {
    return Pair(t_add(a[0], b[0]), t_add(a[1], b[1]));
}

fn run(group: u32, lane: u32) {
    let tiles = params.count / BASIS_DOTS + 1u;
    let first = group % tiles * BASIS_DOTS;
    let end = min(first + BASIS_DOTS, params.count + 1u);
    let chunk = group / tiles;
    var sums = array<Pair, BASIS_DOTS>();
    for (var pack = chunk * WORKGROUP + lane; pack < params.stride; pack += params.chunks * WORKGROUP) {
        let xs = x_pack(pack);
        let ys = y_pack(pack);
        var vectors: array<Pack, BASIS_DOTS>;
        #for v in 0..BASIS_DOTS
        vectors[$v] = xs;
        if first + $v < params.count {
            vectors[$v] = vector_pack(first + $v, pack);
        }
        #end
        #loop k in 0..T_PACK
        if pack * T_PACK + $k < x_len() {
            #loop v in 0..BASIS_DOTS
            sums[$v][0] = t_fma(t_conj(vectors[$v][$k]), xs[$k], sums[$v][0]);
            sums[$v][1] = t_fma(t_conj(vectors[$v][$k]), ys[$k], sums[$v][1]);
            #end
        }
        #end
    }
    // The sums move down a place each turn, so that they stay in registers.
    for (var vector = first; vector < end; vector++) {
        let pair = workgroup_pair(lane, sums[0]);
        if lane == 0u {
            let slot = 2u * (params.first + vector);
            shares_set(slot * params.chunks + chunk, pair[0]);
            shares_set((slot + 1u) * params.chunks + chunk, t_select(pair[1], t_zero(), y_len() == 0u));
        }
        #for v in 1..BASIS_DOTS
        sums[$v - 1u] = sums[$v];
        #end
    }
}
