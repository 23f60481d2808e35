// Bins between any edges.

#use primitives/histogram/edges

fn bin_of(sample: T) -> u32 { return search_bins(ordered(sample)); }
