//! Idle buffers kept for reuse.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A list of idle items, oldest first, that threads share.
pub(super) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// Locks a mutex whose data stays valid when a holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Pool<T> {
    /// Takes the oldest item that `fits`.
    pub(super) fn take(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        self.take_cheapest(|item| fits(item).then_some(0))
    }

    /// Takes the oldest of the items with the least `cost`. An item with no cost does not fit.
    pub(super) fn take_cheapest(&self, cost: impl Fn(&T) -> Option<u64>) -> Option<T> {
        let mut items = lock(&self.0);
        let (_, index) = items.iter().enumerate().filter_map(|(index, item)| Some((cost(item)?, index))).min()?;
        Some(items.remove(index))
    }

    /// Adds an item, and drops the oldest if more than `most` are idle.
    pub(super) fn put(&self, item: T, most: usize) {
        self.put_within(item, |_| 1, most as u64);
    }

    /// Adds an item that is no larger than `most`, and drops the oldest until all together are not.
    pub(super) fn put_within(&self, item: T, size: impl Fn(&T) -> u64, most: u64) {
        if size(&item) > most {
            return;
        }
        let mut items = lock(&self.0);
        items.push(item);
        let mut total: u64 = items.iter().map(&size).sum();
        while total > most {
            total -= size(&items.remove(0));
        }
    }

    pub(super) fn clear(&self) {
        lock(&self.0).clear();
    }
}

#[cfg(test)]
mod tests {
    use super::{Pool, lock};

    #[test]
    fn the_oldest_items_make_room_unless_the_new_one_could_never_fit() {
        let pool = Pool::default();
        for size in [4, 3, 2, 5, 11] {
            pool.put_within(size, |&size| size, 10);
        }
        assert_eq!(*lock(&pool.0), [3, 2, 5]);
    }
}
