// Each workgroup's share of the ones in `a`, or of the places where it differs from `b`. Traffic: each array once.

#use lib/workgroup_reduce name=workgroup_total T=u32 combine=sum

#read a: vec4u
#read b: vec4u
// The two words of a u64 for each workgroup.
#write shares: u32

fn sum(one: u32, other: u32) -> u32 {
    return one + other;
}

fn run(group: u32, lane: u32) {
    var ones = vec4u();
    #for k in 0..BITS_COUNTED_PACKS
    {
        let index = (group * BITS_COUNTED_PACKS + $k) * WORKGROUP + lane;
        if index < b_len() {
            ones += countOneBits(a_at(index) ^ b_at(index));
        } else if index < a_len() {
            ones += countOneBits(a_at(index));
        }
    }
    #end
    let total = workgroup_total(lane, ones.x + ones.y + ones.z + ones.w);
    if lane == 0u {
        shares_set(2u * group, total);
        shares_set(2u * group + 1u, 0u);
    }
}
