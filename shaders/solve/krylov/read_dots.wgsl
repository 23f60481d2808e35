// One workgroup adds up the shares of a method's dot products, which lie slot by slot, into `dots` for lane 0.

#use lib/workgroup_reduce name=workgroup_total T=T combine=t_add

#param slots: u32
#read shares: T

var<workgroup> dots: array<T, $most>;

fn read_dots(lane: u32) {
    let count = shares_len() / max(params.slots, 1u);
    for (var slot = 0u; slot < params.slots; slot++) {
        var own = t_zero();
        for (var share = lane; share < count; share += WORKGROUP) {
            own = t_add(own, shares_at(slot * count + share));
        }
        let total = workgroup_total(lane, own);
        if lane == 0u {
            dots[slot] = total;
        }
    }
}
