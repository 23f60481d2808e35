// Fires the reactions of one site for a whole step, by Gillespie's direct method, and redraws the species that its
// region holds at a concentration. `tables.wgsl` has the layout of the channels and the lists.
//
// The work follows the species in the site, not the size of the model: each pair of them is one look in a hash table.

#use lattice/lib/contents
#use lattice/lib/draws
#use lattice/lib/firing
#use lattice/lib/faults
#use lattice/lib/coordinates
#use lattice/lib/sites
#use lattice/lib/tables
#use lib/partition_point name=thresholds_passed Needle=vec2u precedes=threshold_passed

const MOST_FIRINGS = 1000u;
// The entry that stands for a missing reactant: one particle of the species 0xffff, which sorts after all others.
const NOTHING = 0xffff0001u;

fn threshold_passed(index: u32, list_and_word: vec2u) -> bool {
    return lists_at(list_and_word.x + 1u + index) <= list_and_word.y;
}

// Turns a random word into a draw from the distribution that starts at this place in `lists`.
fn pick(distribution: u32, word: u32) -> u32 {
    return thresholds_passed(lists_at(distribution), vec2u(distribution, word));
}

// The channel of these reactants in this region, or else an empty slot, whose choice is 0.
fn find_channel(reactants: u32, region: u32) -> vec4u {
    let start = ((reactants ^ (reactants >> 15u)) * 0x9e3779b1u + region * 0x85ebca6bu) >> 8u;
    var channel = vec4u();
    for (var probe = 0u; probe < channels_len(); probe++) {
        channel = channels_at((start + probe) & (channels_len() - 1u));
        if channel_choice(channel) == 0u || (channel_reactants(channel) == reactants && channel_region(channel) == region) {
            break;
        }
    }
    return channel;
}

// The sum of the rates of some channels, and the choice of the last of them.
struct Survey {
    total: Rate,
    choice: u32,
}

// Adds up the rates of the site's channels in a fixed order, and stops at the first that takes the sum past `enough`.
fn survey(contents: ptr<function, Contents>, entries: ptr<function, Entries>, region: u32, enough: Rate) -> Survey {
    let len = (*contents).len;
    var found = Survey(NO_RATE, 0u);
    // The indices of two entries, with x <= y. The index `len` stands for a missing reactant.
    var pair = vec2u();
    while pair.x <= len && !rate_less(enough, found.total) {
        let first = select(NOTHING, (*entries)[pair.x % MOST_SPECIES], pair.x < len);
        let second = select(NOTHING, (*entries)[pair.y % MOST_SPECIES], pair.y < len);
        let channel = find_channel((first & 0xffff0000u) | entry_species(second), region);
        if channel_choice(channel) != 0u {
            let same = pair.x == pair.y && pair.x < len;
            let rate = pair_rate(channel_constant(channel), entry_count(first), entry_count(second), same);
            found = Survey(rate_add(found.total, rate), channel_choice(channel));
        }
        pair = select(vec2u(pair.x + 1u), vec2u(pair.x, pair.y + 1u), pair.y < len);
    }
    return found;
}

fn react(contents: ptr<function, Contents>, entries: ptr<function, Entries>, place: vec4u, region: u32) {
    const BEYOND_ANY = Rate(0x80000000u, 100000);
    var left = WHOLE_STEP;
    for (var firing = 0u; firing <= MOST_FIRINGS; firing++) {
        let bits = draw(place, FOR_REACTION, firing);
        let total = survey(contents, entries, region, BEYOND_ANY).total;
        let wait = waiting_time(total, bits.xy);
        if !wide_less(wait, left) {
            break;
        }
        left = wide_sub(left, wait);
        // One draw picks a channel, and another picks one of that channel's reactions.
        let choice = survey(contents, entries, region, share_of(total, bits.z)).choice;
        let changes = lists_at(choice + 1u + lists_at(choice) + pick(choice, bits.w));
        var too_many = false;
        for (var index = min(lists_at(changes), MOST_SPECIES + 2u); index > 0u; index--) {
            let entry = lists_at(changes + index);
            change(contents, entries, entry_species(entry), 1u, entry);
        }
        for (var index = 0u; index < (*contents).len; index++) {
            too_many = too_many || entry_count((*entries)[index]) > MOST_PARTICLES;
        }
        if too_many || firing == MOST_FIRINGS {
            report(select(TOO_MANY_FIRINGS, TOO_MANY_PARTICLES, too_many), params.step_low, site_at(place));
            break;
        }
    }
}

// Redraws the count of each species that the region holds at a concentration.
fn hold(contents: ptr<function, Contents>, entries: ptr<function, Entries>, place: vec4u, region: u32) {
    let held = held_list(region);
    for (var index = min(lists_at(held), MOST_SPECIES); index > 0u; index--) {
        let species = lists_at(held + 2u * index - 1u);
        change(contents, entries, species, 0u, pick(lists_at(held + 2u * index), draw(place, FOR_HOLDING, species).x));
    }
}
