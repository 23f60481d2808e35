// Adds to words of C that other slices of the inner dimension add to as well. Their order changes nothing.

#use bits/masks
#use bits/product/semiring
#use bits/block x=c

#atomic c: u32

fn add_word(index: u32, word: u32) {
    if CANCELS {
        atomicXor(&c_data[c_index(index)], word);
    } else {
        atomicOr(&c_data[c_index(index)], word);
    }
}

fn start_sum(pack: u32) -> vec4u {
    return vec4u();
}

fn finish_sum(pack: u32, sum: vec4u) {
    if !is_zero(sum) {
        #for k in 0..4
        add_word(pack * 4u + $k, sum[$k]);
        #end
    }
}
