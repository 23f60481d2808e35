// Finds the index of the least or greatest key, for each workgroup. A second launch with one workgroup
// chooses among those candidates. Traffic: the keys once.

#use primitives/sort/order_$order
#use lib/fold Total=Contender
#use lib/workgroup_reduce name=workgroup_best T=Contender combine=better

#param greatest: u32
// Whether to add 1 to every rank. NaNs have the highest, which then wraps around to the lowest, so a NaN wins an
// arg-min.
#param nan_first: u32
#read_packed keys: T
// Empty in the first launch.
#read candidates: u32
#write winners: u32

const NO_INDEX = 0xffffffffu;

// The lower rank wins, and then the lower index.
struct Contender {
    rank: T,
    index: u32,
}

fn nobody() -> Contender { return Contender(t_highest(), NO_INDEX); }

fn better(a: Contender, b: Contender) -> Contender {
    let b_wins = t_less(b.rank, a.rank) || (t_equal(b.rank, a.rank) && b.index < a.index);
    return Contender(t_select(a.rank, b.rank, b_wins), select(a.index, b.index, b_wins));
}

fn challenge(best: Contender, key: T, index: u32) -> Contender {
    if index >= keys_len() {
        return best;
    }
    let rank = t_add(ordered(key), t_select(t_zero(), t_one(), params.nan_first != 0u));
    return better(best, Contender(t_select(rank, t_not(rank), params.greatest != 0u), index));
}

fn accumulate(before: Contender, pack: u32) -> Contender {
    let items = keys_pack(pack);
    var best = before;
    #for k in 0..T_PACK
    best = challenge(best, items[$k], pack * T_PACK + $k);
    #end
    return best;
}

fn run(group: u32, lane: u32) {
    var best = nobody();
    if candidates_len() == 0u {
        best = fold(group, lane, (keys_len() + T_PACK - 1u) / T_PACK, best);
    }
    for (var candidate = lane; candidate < candidates_len(); candidate += WORKGROUP) {
        let index = candidates_at(candidate);
        var items = keys_pack(index / T_PACK);
        best = challenge(best, items[index % T_PACK], index);
    }
    best = workgroup_best(lane, best);
    if lane == 0u {
        winners_set(group, best.index);
    }
}
