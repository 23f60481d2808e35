// Gillespie's direct method for a well-mixed model with any rate laws and events. One invocation owns one replicate.
//
// A firing updates only the rates that it changes, and a tree of sums picks the next. Time passes in windows, in each of which
// no trigger changes and no event is due. A law that depends on time has a ceiling for the window in the tree. When it is
// picked, it fires with the chance of its value over that ceiling, which is exact (Lewis and Shedler, 1979).
//
// A launch makes a bounded number of loop turns, and the next takes up what is left. Where launches end changes nothing.
// Traffic: for each rate that a firing changes, its task and one path through the tree.

#use lattice/kinetics/tasks
#use lattice/lib/sampling

#param fuel: u32
// The launches so far, counting this one.
#param round: u32
// 0 for a step. It is 1 while events only catch up with counts that the host has set, so those draws are no step's.
#param purpose: u32
// Where three agendas are given in `tables`, in two words each. An agenda is a list of tasks.
// 0  all rates and triggers
// 2  those that depend on time
// 4  the reports, which work out the counts that SBML's rules give
#param agendas: u32
// The time at the start, and then at the end of each step.
#read ends: vec2u

// Whether the model has events, reports or laws that depend on time.
const EVENTFUL = $eventful;

fn open_window() {
    if clock.phase == START_STEP {
        clock.now = ends_at(clock.step);
        clock.draws = 0u;
        clock.stalls = 0u;
        clock.width = vec2u(0u, 0x40000000u);
    }
    let is_first = clock.phase == START_STEP && clock.step == 0u;
    clock.agenda = list_at(params.agendas + select(2u, 0u, is_first));
    let room = wide_sub(ends_at(clock.step + 1u), clock.now);
    let wanted = wide_shift_left(clock.width, 1u);
    clock.width = select(room, wanted, wide_less(wanted, room));
    clock.horizon = wide_add(clock.now, clock.width);
    clock.phase = WAIT;
    if EVENTFUL && queue_length() > 0u {
        clock.phase = START_SEARCH;
    }
}

// Moves on to the next firing, or to the horizon if that is sooner.
fn wait(bits: vec4u) {
    let root = children_of(0u);
    let total = total_of(root);
    let delay = rate_div(exponential(bits.xy), Rate(total.mantissa | 0x80000000u, total.exponent));
    let time = double_add(clock.now, double_scaled(vec2u(0u, delay.mantissa), delay.exponent));
    let end = ends_at(clock.step + 1u);
    if wide_less(time, clock.horizon) {
        clock.now = time;
        clock.stalls = 0u;
        clock.chosen = pick_reaction(root, bits.z);
        clock.agenda = reaction_list(clock.chosen, WHEN_PICKED);
        clock.phase = select(WAIT, FIRE, clock.agenda.x == clock.agenda.y);
        // At such a rate, a wait would round to nothing and time would stand still.
        if total.exponent + i32(end.y >> 20u) - 1023 > 60 {
            fail(TOO_FAST, clock.chosen);
        }
    } else if EVENTFUL && wide_less(clock.now, end) {
        // Under 2^28 doubles is under a ten-millionth of the time so far.
        let is_tiny = wide_less(wide_sub(clock.horizon, clock.now), vec2u(0x10000000u, 0u));
        clock.stalls = select(0u, clock.stalls, is_tiny);
        clock.now = clock.horizon;
        clock.phase = OPEN_WINDOW;
        stall();
    } else {
        // What is due at the very end has happened, in a window of one moment.
        clock.agenda = list_at(params.agendas + 4u);
        clock.phase = SAMPLE;
    }
}

fn fire() {
    let changes = reaction_list(clock.chosen, CHANGES);
    clock.agenda = reaction_list(clock.chosen, REACTION_DEPENDENTS);
    clock.phase = WAIT;
    for (var at = changes.x; at < changes.y; at += 2u) {
        let count = count_of(tables_at(at)) + tables_at(at + 1u);
        set_count(tables_at(at), count);
        if count > 0x7fffffffu {
            fail(OVERFLOWING_COUNT, tables_at(at));
        }
        fuel--;
    }
}

fn take_turn() {
    let step = wide_add(vec2u(params.step_low, params.step_high), vec2u(clock.step, 0u));
    let bits = threefry(vec4u(step, clock.draws, clock.now.y), key_of(replicate, params.purpose));
    clock.draws++;
    clock.luck = bits.w;
    if EVENTFUL && clock.phase == START_SEARCH {
        clock.searched = 0u;
        clock.best = NO_ENTRY;
        clock.phase = SEARCH;
    }
    if clock.phase == WAIT {
        wait(bits);
    } else if EVENTFUL && clock.phase == SEARCH {
        search_queue();
    } else if EVENTFUL && clock.phase == FOLLOW_EVENT {
        clock.agenda = list_at(event_word(clock.chosen, EVENT_DEPENDENTS));
        clock.phase = START_SEARCH;
    }
    if clock.phase == FIRE {
        fire();
    }
    if clock.phase == SAMPLE && clock.agenda.x == clock.agenda.y {
        write_sample(clock.step, replicate, params.replicates);
        fuel -= i32(params.species_count);
        clock.step++;
        clock.phase = START_STEP;
    }
    if clock.phase <= OPEN_WINDOW && clock.step < params.steps {
        open_window();
    }
}

fn run(group: u32, lane: u32) {
    replicate = group * WORKGROUP + lane;
    if replicate >= params.replicates {
        return;
    }
    load_clock();
    fuel = i32(params.fuel);
    // Every turn of either loop takes fuel.
    while fuel > 0 && clock.step < params.steps && clock.phase != FAILED {
        if clock.agenda.x >= clock.agenda.y {
            take_turn();
        }
        fuel -= 3;
        var tasks_left = clock.agenda.x < clock.agenda.y && clock.phase != FAILED;
        while tasks_left {
            do_next_task();
            tasks_left = clock.agenda.x < clock.agenda.y && clock.phase != FAILED && fuel > 0;
        }
    }
    store_clock();
    if clock.phase == FAILED {
        atomicMax(&faults_data[faults_index(FIRST_FAILED)], ~(params.first_replicate + replicate));
    }
    end_launch(replicate, select(0u, params.round, clock.step < params.steps));
}
