// Bins between evenly spaced floats. Arithmetic in f32 guesses the bin, and the edges decide.

#use primitives/histogram/edges
#use scalar/double/narrower

#param lowest: f32
// The bins in a unit.
#param scale: f32

fn to_f32(sample: T) -> f32 {
    let bits = t_to_bits(sample);
    if T_BYTES == 8u {
        return bitcast<f32>(double_to_narrower(bits.xy, 23u, 127));
    }
    if T_BYTES == 2u {
        return bitcast<f32>(double_to_narrower(double_from_narrower(bits.x, 10u, 15), 23u, 127));
    }
    return bitcast<f32>(bits.x);
}

fn bin_of(sample: T) -> u32 {
    let rank = ordered(sample);
    let guess = min(u32((to_f32(sample) - params.lowest) * params.scale), counts_len() - 1u);
    if !t_less(rank, edge(guess)) && t_less(rank, edge(guess + 1u)) {
        return guess;
    }
    return search_bins(rank);
}
