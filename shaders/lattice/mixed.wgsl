// Gillespie's direct method for a small well-mixed network of mass action. One invocation owns one replicate.
//
// It runs through `steps` equal steps and writes the counts after each. A launch makes a bounded number of turns, each
// a firing or the end of a step, and the next launch takes up what is left. The draws are named by the step and the
// firing within it, so where launches end changes nothing.
// Traffic: two passes over the reactions for each firing, through the cache.

#use lattice/lib/mass_action
#use lattice/lib/sampling

#param turns: u32
// The launches so far, counting this one.
#param round: u32
// x, y  the mantissa and the exponent of the reaction's rate constant
// z     its reactants, as `reactants_in` reads them
// w     where its changes start. They end where the next reaction's start, so the list has one more element for that.
#read reactions: vec4u
// Pairs of a species and what is added to its count.
#read changes: u32
// For each replicate:
// x     the steps done
// y     the firings so far in this step
// z, w  the time of the latest of them, as a fraction of the step
#write clocks: vec4u
// By species and then by replicate, so that neighbouring invocations read neighbouring words.
#write counts: u32

fn count_of(species: u32, replicate: u32) -> u32 {
    if species >= AT_LEAST_TWO {
        return 1u;
    }
    return counts_at(species * clocks_len() + replicate);
}

fn propensity(index: u32, replicate: u32) -> Rate {
    let reaction = reactions_at(index);
    let reactants = reactants_in(reaction.z);
    let constant = Rate(reaction.x, bitcast<i32>(reaction.y));
    return mass_action_rate(constant, reactants, count_of(reactants.x, replicate), count_of(reactants.y, replicate));
}

// Fires the reaction at which the running sum of propensities passes `enough`.
fn fire(replicate: u32, enough: Rate, step: u32) {
    var sum = NO_RATE;
    var index = 0u;
    for (; index + 2u < reactions_len(); index++) {
        sum = rate_add(sum, propensity(index, replicate));
        if rate_less(enough, sum) {
            break;
        }
    }
    let end = min(reactions_at(index + 1u).w, changes_len());
    for (var at = reactions_at(index).w; at < end; at += 2u) {
        let word = changes_at(at) * clocks_len() + replicate;
        let count = counts_at(word) + changes_at(at + 1u);
        counts_set(word, count);
        if count > 0x7fffffffu {
            report(COUNT_TOO_LARGE, step, changes_at(at));
        }
    }
}

fn run(group: u32, lane: u32) {
    let replicate = group * WORKGROUP + lane;
    if replicate >= clocks_len() {
        return;
    }
    let key = key_of(replicate, 0u);
    var clock = clocks_at(replicate);
    for (var turn = 0u; turn < params.turns && clock.x < params.steps; turn++) {
        let step = wide_add(vec2u(params.step_low, params.step_high), vec2u(clock.x, 0u));
        let bits = threefry(vec4u(step, clock.y, clock.w), key);
        var total = NO_RATE;
        for (var index = 0u; index + 1u < reactions_len(); index++) {
            total = rate_add(total, propensity(index, replicate));
        }
        // At such a rate, a wait would round to nothing and time would stand still.
        if total.exponent > 56 {
            report(TOO_MANY_FIRINGS, step.x, replicate);
        }
        let time = wide_add(clock.zw, waiting_time(total, bits.xy));
        if wide_less(time, WHOLE_STEP) {
            fire(replicate, share_of(total, bits.z), step.x);
            clock = vec4u(clock.x, clock.y + 1u, time);
        } else {
            write_sample(clock.x, replicate, clocks_len());
            clock = vec4u(clock.x + 1u, 0u, 0u, 0u);
        }
    }
    clocks_set(replicate, clock);
    end_launch(replicate, select(0u, params.round, clock.x < params.steps));
}
