// The state of the replicate that an invocation owns. Each array is by item and then by replicate, so that neighbouring
// invocations read neighbouring words.

#use lattice/law/numbers

#param replicates: u32
// The model, as `src/lattice/mixed/network.rs` lays it out.
#read tables: u32
#write counts: u32
// What events have changed, as `src/lattice/mixed/memory.rs` lays it out.
#write memory: u32
// Each replicate's `Clock` between launches. Zeros are the start of the first step.
#write clocks: vec4u

// What a replicate does next, once it has worked through its agenda.
const START_STEP = 0u;
const OPEN_WINDOW = 1u;
const WAIT = 2u;
const FIRE = 3u;
const START_SEARCH = 4u;
const SEARCH = 5u;
const FOLLOW_EVENT = 6u;
const SAMPLE = 7u;
const FAILED = 8u;

// Why it failed. `src/lattice/mixed/failure.rs` has the messages.
const NEGATIVE_RATE = 0u;
const RATE_NOT_FINITE = 1u;
const TOO_FAST = 2u;
const OVERFLOWING_COUNT = 3u;
const IMPOSSIBLE_COUNT = 4u;
const IMPOSSIBLE_DELAY = 5u;
const IMPOSSIBLE_PRIORITY = 6u;
const QUEUE_FULL = 7u;
const TIME_STANDS_STILL = 8u;

// Times are doubles that are not negative, so they compare as integers, and a difference counts the doubles between two.
struct Clock {
    step: u32,
    phase: u32,
    now: vec2u,
    // The tasks that are left, as a range of `tables`. After a failure, its cause and its subject.
    agenda: vec2u,
    // The draws so far in this step, and a spare word of the latest.
    draws: u32,
    luck: u32,
    // Rates and triggers hold from now until just before the horizon. The next window tries twice this `width`.
    horizon: vec2u,
    width: vec2u,
    // The reaction that is about to fire, or the event that is happening.
    chosen: u32,
    // The events and tiny windows since time last moved on.
    stalls: u32,
    // The queue's entry that the agenda is about, and the next one to look at.
    entry: u32,
    searched: u32,
    // The entry that is first among those that are due, with its priority and what decides a tie.
    best: u32,
    best_rank: u32,
    best_priority: vec2u,
}

var<private> clock: Clock;
var<private> replicate: u32;
// The loop turns that this launch may still make.
var<private> fuel: i32;

fn load_clock() {
    let head = clocks_at(replicate);
    let work = clocks_at(params.replicates + replicate);
    let window = clocks_at(2u * params.replicates + replicate);
    let queue = clocks_at(3u * params.replicates + replicate);
    let best = clocks_at(4u * params.replicates + replicate);
    clock = Clock(
        head.x, head.y, head.zw, work.xy, work.z, work.w, window.xy, window.zw,
        queue.x, queue.y, queue.z, queue.w, best.x, best.y, best.zw,
    );
}

fn store_clock() {
    clocks_set(replicate, vec4u(clock.step, clock.phase, clock.now));
    clocks_set(params.replicates + replicate, vec4u(clock.agenda, clock.draws, clock.luck));
    clocks_set(2u * params.replicates + replicate, vec4u(clock.horizon, clock.width));
    clocks_set(3u * params.replicates + replicate, vec4u(clock.chosen, clock.stalls, clock.entry, clock.searched));
    clocks_set(4u * params.replicates + replicate, vec4u(clock.best, clock.best_rank, clock.best_priority));
}

fn fail(cause: u32, subject: u32) {
    clock.phase = FAILED;
    clock.agenda = vec2u(cause, subject);
}

// A list, as the range of `tables` that is given at a word of it.
fn list_at(at: u32) -> vec2u {
    return vec2u(tables_at(at), min(tables_at(at + 1u), tables_len()));
}

fn count_of(species: u32) -> u32 { return counts_at(species * params.replicates + replicate); }
fn set_count(species: u32, count: u32) { counts_set(species * params.replicates + replicate, count); }

fn recall(word: u32) -> u32 { return memory_at(word * params.replicates + replicate); }
fn remember(word: u32, value: u32) { memory_set(word * params.replicates + replicate, value); }
fn recall_double(word: u32) -> vec2u { return vec2u(recall(word), recall(word + 1u)); }

fn remember_double(word: u32, value: vec2u) {
    remember(word, value.x);
    remember(word + 1u, value.y);
}

fn variable_word(variable: u32) -> u32 { return 1u + 2u * variable; }

// Sets a count to `particles`, rounded up if its fraction is above `threshold` / 2^32.
fn round_count(species: u32, particles: vec2u, threshold: u32) {
    let exact = fixed_of(particles);
    let count = bitcast<u32>(exact.whole) + u32(exact.fraction.y > threshold);
    // The high word is that of 2^31.
    if double_abs(particles).y >= 0x41e00000u || count > 0x7fffffffu {
        fail(IMPOSSIBLE_COUNT, species);
    } else {
        set_count(species, count);
    }
}

// The last moment before the horizon.
fn window_end() -> vec2u {
    return select(clock.now, wide_sub(clock.horizon, vec2u(1u, 0u)), wide_less(clock.now, clock.horizon));
}

// Counts an event or a tiny window. Time that crawls on by those would never get anywhere.
fn stall() {
    clock.stalls++;
    if clock.stalls > 20000u {
        fail(TIME_STANDS_STILL, 0u);
    }
}
