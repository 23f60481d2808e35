// The events that have been triggered and have yet to happen.
//
// An entry is a head, the time that it is due, and the values of its assignments. The head is 0 if the entry is free:
// bits  0..16  the event, counting from 1
// bit  16      whether its delay and values have yet to be worked out

#use lattice/kinetics/replicate

// Where the events' records are in `tables`, and where the triggers' last values and the queue are in `memory`.
#param events: u32
#param triggers: u32
#param queue: u32
#param entry_words: u32
#param entries: u32

// The words of an event's record. The first four fields are lists of tasks, which take two words each.
const WHEN_TRIGGERED = 0u;
const WHEN_DUE = 2u;
const WHEN_IT_HAPPENS = 4u;
const EVENT_DEPENDENTS = 6u;
const IS_PERSISTENT = 8u;
const HAS_PRIORITY = 9u;
const EVENT_WORDS = 10u;

const IS_FRESH = 0x10000u;
const NO_ENTRY = 0xffffffffu;

fn event_word(event: u32, word: u32) -> u32 { return params.events + EVENT_WORDS * event + word; }
fn head_word(entry: u32) -> u32 { return params.queue + params.entry_words * entry; }
fn value_word(assignment: u32) -> u32 { return head_word(clock.entry) + 3u + 2u * assignment; }

// No entry from this one on is in use.
fn queue_length() -> u32 { return min(recall(0u), params.entries); }

// The latest draw's spare word, made different for each use. The constants are those of MurmurHash3's last step.
fn luck_for(purpose: u32) -> u32 {
    var word = clock.luck + purpose * 0x9e3779b9u;
    word = (word ^ (word >> 16u)) * 0x85ebca6bu;
    word = (word ^ (word >> 13u)) * 0xc2b2ae35u;
    return word ^ (word >> 16u);
}

// Queues an event whose trigger has turned true, or drops one that needs it to stay so.
fn follow_trigger(event: u32, holds: bool) {
    if holds != (recall(params.triggers + event) != 0u) {
        remember(params.triggers + event, u32(holds));
        clock.width = vec2u(0u, 0x40000000u);
        let length = queue_length();
        let is_dropped = !holds && tables_at(event_word(event, IS_PERSISTENT)) == 0u;
        var free = length;
        for (var entry = 0u; entry < length; entry++) {
            let head = recall(head_word(entry));
            free = select(free, min(free, entry), head == 0u);
            if is_dropped && (head & 0xffffu) == event + 1u {
                remember(head_word(entry), 0u);
            }
        }
        fuel -= i32(length);
        if holds && free == params.entries {
            fail(QUEUE_FULL, event);
        } else if holds {
            remember(head_word(free), IS_FRESH | (event + 1u));
            remember_double(head_word(free) + 1u, clock.now);
            remember(0u, max(length, free + 1u));
            clock.phase = START_SEARCH;
        }
    }
}

// Equal priorities go in a random order, and events that have none in the model's.
fn compare_priority(event: u32, priority: vec2u) {
    let rank = select(event, luck_for(0u), tables_at(event_word(event, HAS_PRIORITY)) != 0u);
    let wins_tie = double_equal(priority, clock.best_priority) && rank < clock.best_rank;
    if double_is_nan(priority) {
        fail(IMPOSSIBLE_PRIORITY, event);
    } else if clock.best == NO_ENTRY || double_less(clock.best_priority, priority) || wins_tie {
        clock.best = clock.entry;
        clock.best_rank = rank;
        clock.best_priority = priority;
    }
}

// Looks at one entry. After the last, the best of those that are due happens, and then the search starts again.
fn search_queue() {
    let length = queue_length();
    if clock.searched < length {
        clock.entry = clock.searched;
        let head = recall(head_word(clock.entry));
        let event = (head & 0xffffu) - 1u;
        let due = recall_double(head_word(clock.entry) + 1u);
        clock.searched += u32(head < IS_FRESH);
        if head >= IS_FRESH {
            remember(head_word(clock.entry), event + 1u);
            clock.agenda = list_at(event_word(event, WHEN_TRIGGERED));
        } else if head == 0u {
            remember(0u, length - u32(clock.searched == length));
        } else if wide_less(clock.now, due) {
            clock.horizon = select(clock.horizon, due, wide_less(due, clock.horizon));
        } else {
            clock.agenda = list_at(event_word(event, WHEN_DUE));
        }
    } else if clock.best == NO_ENTRY {
        clock.phase = WAIT;
    } else {
        // Its values stay readable, since nothing is queued until its assignments are done.
        clock.entry = clock.best;
        clock.chosen = recall(head_word(clock.entry)) - 1u;
        remember(head_word(clock.entry), 0u);
        clock.agenda = list_at(event_word(clock.chosen, WHEN_IT_HAPPENS));
        clock.phase = FOLLOW_EVENT;
        stall();
    }
}
