// The model, as `src/lattice/tables.rs` lays it out.

#use lattice/lib/rate

// For each species, the fields of `Traits`.
#read traits: vec4u
// A hash table of channels. A channel is all the reactions that have the same reactants in the same region.
// x  bits  0..16  the second reactant, or 0xffff for none
//    bits 16..32  the first reactant, or 0xffff for none
// y  bits  0..8   the region
//    bits  8..32  the exponent of the reactions' total rate constant, with its sign
// z               the mantissa of that constant
// w               where its choice is in `lists`, or 0 in an empty slot
#read channels: vec4u
// Two words for each region, which `source_chance` and `held_list` read, and then lists of these kinds:
// distribution  n, and n ascending thresholds. A random word draws the number of thresholds that it reaches.
// choice        a distribution over a channel's reactions, and then where each reaction's changes are
// changes       n, and n words: bits 0..16 what is added to a count, with its sign; bits 16..32 the species
// held species  n, and n pairs: a species, and where the distribution of its count is
// thresholds    a hop threshold for each pair of regions, by the region that the hop leaves
#read lists: u32

#param region_count: u32

// The chances here are upper bounds for one step, in units of 2^-24. They let the kernel pass over most sites.
struct Traits {
    // A particle hops along an axis if 31 random bits are below its threshold. This is the largest in any region.
    hop_threshold: u32,
    // Where its thresholds for each pair of regions are in `lists`, or 0 if they are all equal.
    thresholds_by_region: u32,
    // The chance that one particle of the species reacts alone, and that one pair with it reacts.
    single_chance: u32,
    pair_chance: u32,
}

fn traits_of(species: u32) -> Traits {
    let words = traits_at(species);
    return Traits(words.x, words.y, words.z, words.w);
}

// The chance that a site gains particles whatever it holds: from a reaction with no reactant, or of a held species.
fn source_chance(region: u32) -> u32 { return lists_at(2u * region); }
fn held_list(region: u32) -> u32 { return lists_at(2u * region + 1u); }

fn channel_reactants(channel: vec4u) -> u32 { return channel.x; }
fn channel_region(channel: vec4u) -> u32 { return channel.y & 0xffu; }
fn channel_constant(channel: vec4u) -> Rate { return Rate(channel.z, bitcast<i32>(channel.y) >> 8u); }
fn channel_choice(channel: vec4u) -> u32 { return channel.w; }
