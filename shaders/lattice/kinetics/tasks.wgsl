// A task evaluates one formula and puts its value to use. All formulas go through `do_next_task`, so a shader compiler
// inlines their code only once.

#use lattice/law/interpret
#use lattice/kinetics/queue
#use lattice/kinetics/sums
#use lattice/lib/mass_action

// Where the reactions' records are in `tables`.
#param reactions: u32

// The words of a reaction's record. Each field is a list, which takes two words: its start and its end in `tables`.
const CHANGES = 0u;
const REACTION_DEPENDENTS = 2u;
const WHEN_PICKED = 4u;
const REACTION_WORDS = 6u;

// The words of a task:
// 0    its kind, which is one of those below
// 1    its subject: a reaction up to ACCEPT, an event up to PRIORITY, and then an assignment, a species or a variable
// 2    its formula's program
// 3    the loop turns of that program
// 4..  the formula's table of constants, species and variables
const MASS_ACTION = 0u;
const RATE = 1u;
const RATE_CEILING = 2u;
const ACCEPT = 3u;
const TRIGGER = 4u;
const DELAY = 5u;
const PRIORITY = 6u;
const KEEP_VALUE = 7u;
const REPORT = 8u;
// These have no formula. Their table is the assignment whose value they take.
const SET_COUNT = 9u;
const SET_VARIABLE = 10u;

fn reaction_list(reaction: u32, word: u32) -> vec2u {
    return list_at(params.reactions + REACTION_WORDS * reaction + word);
}

// Whether there are the particles that a reaction uses up.
fn can_fire(reaction: u32) -> bool {
    let changes = reaction_list(reaction, CHANGES);
    var lacking = 0u;
    var at = changes.x;
    // The changes that take particles away come first.
    for (; at < changes.y && tables_at(at + 1u) > 0x7fffffffu; at += 2u) {
        lacking |= count_of(tables_at(at)) + tables_at(at + 1u);
        fuel--;
    }
    return lacking <= 0x7fffffffu;
}

// The table has three words: the mantissa and the exponent of the rate constant, and the reactants.
fn mass_action(table: u32) -> Rate {
    let reactants = reactants_in(tables_at(table + 2u));
    var counted = vec2u(1u);
    if reactants.x < AT_LEAST_TWO {
        counted.x = count_of(reactants.x);
    }
    if reactants.y < AT_LEAST_TWO {
        counted.y = count_of(reactants.y);
    }
    let constant = Rate(tables_at(table), bitcast<i32>(tables_at(table + 1u)));
    return mass_action_rate(constant, reactants, counted.x, counted.y);
}

// For a finite double that is not negative.
fn rate_of_double(value: vec2u) -> Rate {
    let exponent = double_abs(value).y >> 20u;
    let mantissa = 0x80000000u | (value.y << 11u) | (value.x >> 21u);
    return Rate(select(mantissa, 0u, exponent == 0u), select(i32(exponent) - 1022, NO_RATE.exponent, exponent == 0u));
}

fn do_event_task(kind: u32, subject: u32, table: u32, value: vec2u) {
    if kind == TRIGGER {
        follow_trigger(subject, value.y == DOUBLE_ONE.y);
    } else if kind == DELAY {
        // Its formula gives the time that the event is due.
        remember_double(head_word(clock.entry) + 1u, value);
        if double_is_nan(value) {
            fail(IMPOSSIBLE_DELAY, subject);
        }
    } else if kind == PRIORITY {
        compare_priority(subject, value);
    } else if kind == KEEP_VALUE {
        remember_double(value_word(subject), value);
    } else if kind == SET_VARIABLE {
        remember_double(variable_word(subject), recall_double(value_word(tables_at(table))));
    } else {
        var particles = value;
        var threshold = 0x7fffffffu;
        if kind == SET_COUNT {
            particles = recall_double(value_word(tables_at(table)));
            threshold = luck_for(subject + 1u) & 0xfffffffeu;
        }
        round_count(subject, particles, threshold);
    }
}

fn do_next_task() {
    let task = tables_at(clock.agenda.x);
    let kind = tables_at(task);
    let subject = tables_at(task + 1u);
    let table = task + 4u;
    var has_formula = kind != MASS_ACTION && kind < SET_COUNT;
    if kind == RATE || kind == RATE_CEILING {
        has_formula = can_fire(subject);
    }
    var value = vec2u();
    if has_formula {
        value = evaluate(tables_at(task + 2u), table);
    }
    fuel -= 1 + i32(tables_at(task + 3u));

    let span = wide_sub(clock.horizon, clock.now);
    let is_unsure = (kind == RATE_CEILING || kind == TRIGGER) && double_is_nan(value);
    if EVENTFUL && is_unsure && wide_less(vec2u(1u, 0u), span) {
        // The task is tried again. What others found for the wider window still holds.
        clock.width = wide_shift_right(span, 1u);
        clock.horizon = wide_add(clock.now, clock.width);
    } else {
        clock.agenda.x++;
        if EVENTFUL && kind > ACCEPT {
            do_event_task(kind, subject, table, value);
        } else if is_negative(value) && !double_is_nan(value) {
            fail(NEGATIVE_RATE, subject);
        } else if !double_is_finite(value) {
            fail(RATE_NOT_FINITE, subject);
        } else if EVENTFUL && kind == ACCEPT {
            if rate_less(share_of(rate_in_tree(subject), clock.luck), rate_of_double(value)) {
                clock.phase = FIRE;
            }
        } else {
            var rate = rate_of_double(value);
            if kind == MASS_ACTION {
                rate = mass_action(table);
            }
            set_rate(subject, rate);
        }
    }
}
