//! Cutting the fronts into batches that fit in a binding, and the order in which those are factored.
//!
//! A batch is a run of fronts on one level, which share their launches. Its remainders lie in a slot until they have been added
//! to their parents. Batches go depth first, so where a level is too large for one, few slots are in use at a time.

use std::ops::Range;

use super::fronts::{Front, Fronts};

/// A batch's remainders may take this many numbers, or a quarter of the factors if that is more.
const FEW_NUMBERS: u64 = 1 << 20;

/// A count of numbers, or a place among them, in the panels and in the remainders.
#[derive(Clone, Copy)]
pub(super) struct Numbers {
    pub(super) panels: u64,
    pub(super) remainders: u64,
}

impl Numbers {
    fn plus(self, other: Self) -> Self {
        Self { panels: self.panels + other.panels, remainders: self.remainders + other.remainders }
    }

    fn fits(self, room: Self) -> bool {
        self.panels <= room.panels && self.remainders <= room.remainders
    }
}

pub(super) struct Batch {
    pub(super) fronts: Range<usize>,
    /// The batch that has the parents of these fronts.
    pub(super) parent: Option<usize>,
    pub(super) store: usize,
    pub(super) slot: usize,
    pub(super) remainder_len: u64,
}

/// One buffer of panels.
pub(super) struct Store {
    pub(super) fronts: Range<usize>,
    pub(super) len: u64,
}

#[derive(Default)]
pub(super) struct Batches {
    pub(super) all: Vec<Batch>,
    /// The order of factoring, in which children come first.
    pub(super) sequence: Vec<usize>,
    pub(super) stores: Vec<Store>,
    /// The length of each slot.
    pub(super) slots: Vec<u64>,
    /// Where each front's panels start in their store, and its remainders in their slot.
    pub(super) offsets: Vec<Numbers>,
}

impl Batches {
    /// A binding holds `capacity` numbers. Only a single front may need more.
    pub(super) fn new(fronts: &Fronts, sides: usize, capacity: u64) -> Self {
        let lens = |front: &Front| Numbers {
            panels: front.panel_len() * sides as u64,
            remainders: front.remainder_len() * sides as u64,
        };
        let factors: u64 = fronts.all.iter().map(|front| lens(front).panels).sum();
        let room = Numbers { panels: capacity, remainders: capacity.min(FEW_NUMBERS.max(factors / 4)) };
        let mut this = Self::default();
        // Each open batch, and its children that are in no batch yet.
        let mut path = vec![(None, fronts.roots())];
        while let Some((batch, rest)) = path.last_mut() {
            let parent = *batch;
            if Range::is_empty(rest) {
                this.sequence.extend(parent);
                path.pop();
                continue;
            }
            let (mut sums, start) = (lens(&fronts.all[rest.start]), rest.start);
            rest.start += 1;
            while let Some(next) = fronts.all[rest.clone()].first().map(lens)
                && sums.plus(next).fits(room)
            {
                sums = sums.plus(next);
                rest.start += 1;
            }
            let own = start..rest.start;
            path.push((Some(this.all.len()), fronts.children(own.clone())));
            this.all.push(Batch { fronts: own, parent, store: 0, slot: 0, remainder_len: sums.remainders });
        }
        this.assign_slots();
        this.assign_stores(&fronts.all.iter().map(lens).collect::<Vec<_>>(), capacity);
        this
    }

    /// A batch needs its slot from when its first children are added to it, until it has been added to its parents.
    fn assign_slots(&mut self) {
        let (mut free, mut has_slot) = (Vec::<usize>::new(), vec![false; self.all.len()]);
        for &index in &self.sequence {
            for needy in [Some(index), self.all[index].parent].into_iter().flatten() {
                if std::mem::replace(&mut has_slot[needy], true) {
                    continue;
                }
                let len = self.all[needy].remainder_len;
                // Take the smallest free slot that is large enough, or else the one that must grow least.
                free.sort_by_key(|&slot| std::cmp::Reverse((self.slots[slot] < len, self.slots[slot].abs_diff(len))));
                let slot = free.pop().unwrap_or(self.slots.len());
                self.slots.resize(self.slots.len().max(slot + 1), 0);
                (self.all[needy].slot, self.slots[slot]) = (slot, self.slots[slot].max(len));
            }
            free.push(self.all[index].slot);
        }
    }

    fn assign_stores(&mut self, lens: &[Numbers], capacity: u64) {
        let mut in_order = Vec::from_iter(&mut self.all);
        in_order.sort_by_key(|batch| batch.fronts.start);
        for batch in in_order {
            let own = &lens[batch.fronts.clone()];
            let len: u64 = own.iter().map(|lens| lens.panels).sum();
            if self.stores.last().is_none_or(|store| store.len + len > capacity) {
                self.stores.push(Store { fronts: batch.fronts.clone(), len: 0 });
            }
            batch.store = self.stores.len() - 1;
            let store = &mut self.stores[batch.store];
            let mut next = Numbers { panels: store.len, remainders: 0 };
            for &lens in own {
                self.offsets.push(next);
                next = next.plus(lens);
            }
            (store.fronts.end, store.len) = (batch.fronts.end, next.panels);
        }
    }
}
