//! The table from keys to dense ids, on which the other two are built.

use super::fault::outcome;
use super::{CLAIM, COMMIT, DECIDE, FIND, MARK};
use crate::error::{check_length, check_limit};
use crate::gpu::{Kernel, Launch, Work};
use crate::primitives::{Scan, Sum};
use crate::{Array, Error, Gpu, Receipt, Recorder, Result, View, ViewMut};

/// The words of the state, as in `shaders/primitives/hash/table.wgsl`.
const KEY_COUNT: usize = 0;
const PAIR_COUNT: usize = 1;
const FAULT: usize = 2;

/// Two slots of two words.
const WORDS_PER_KEY: usize = 4;

/// A compacting hash table. It numbers distinct keys 0, 1, 2, … in order of first appearance.
///
/// ```
/// use lanework::primitives::hash::IdTable;
///
/// let gpu = lanework::Gpu::open()?;
/// let labels = gpu.upload(&[70u32, u32::MAX, 70, 0])?;
/// let (mut table, mut ids, mut found) = (IdTable::new(&gpu, 100)?, gpu.zeros(4)?, gpu.zeros(4)?);
/// let mut rec = gpu.record();
/// let receipt = table.insert(&mut rec, &labels)?;
/// table.get(&mut rec, &labels, &mut ids, &mut found)?;
/// rec.submit()?;
/// receipt.wait()?;
/// assert_eq!((ids.to_vec()?, table.key_count().to_vec()?), (vec![0, 1, 0, 2], vec![3]));
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Debug)]
pub struct IdTable {
    slots: Array<u32>,
    keys: Array<u32>,
    state: Array<u32>,
    /// Whether an error left an insert partly recorded.
    interrupted: bool,
}

/// What a look-up gives for a key that is present.
pub(super) enum Answer<'a> {
    Id,
    /// The element at its id.
    Value(View<'a, u32>),
    /// The offset at its id, and the distance to the next.
    Run(View<'a, u32>),
}

/// An insert whose keys have their ids.
pub(super) struct Inserted<'a> {
    table: &'a IdTable,
    /// The slot of each key.
    places: Array<u32>,
}

impl Inserted<'_> {
    /// Begins the launch of a kernel that uses `primitives/hash/inserted`.
    pub(super) fn launch<'a, 'e>(&'a self, rec: &'a mut Recorder<'e>, kernel: &'static Kernel) -> Launch<'a, 'e> {
        let Self { table, places } = self;
        rec.launch(kernel.plain()).read("slots", &table.slots).read("state", &table.state).read("places", places)
    }

    pub(super) fn pair_count(&self) -> View<'_, u32> {
        self.table.pair_count()
    }
}

impl IdTable {
    /// An empty table with room for `capacity` distinct keys.
    pub fn new(gpu: &Gpu, capacity: usize) -> Result<Self> {
        let most = gpu.capabilities().binding_bytes / (4 * WORDS_PER_KEY as u64);
        check_limit("the capacity of a hash table on this adapter", capacity as u64, most)?;
        let slots = gpu.zeros(capacity.max(1) * WORDS_PER_KEY)?;
        Ok(Self { slots, keys: gpu.zeros(capacity)?, state: gpu.zeros(FAULT + 1)?, interrupted: false })
    }

    /// The most distinct keys that it holds.
    pub fn capacity(&self) -> usize {
        self.keys.len()
    }

    /// The keys by id. The first [`key_count`](Self::key_count) are in use.
    pub fn keys(&self) -> View<'_, u32> {
        self.keys.view()
    }

    /// The number of distinct keys, as one element on the device.
    pub fn key_count(&self) -> View<'_, u32> {
        self.state.view().element(KEY_COUNT)
    }

    pub(super) fn pair_count(&self) -> View<'_, u32> {
        self.state.view().element(PAIR_COUNT)
    }

    /// Records giving each new key the next id. Keys that are there already keep theirs.
    pub fn insert<'v>(&mut self, rec: &mut Recorder<'_>, keys: impl Into<View<'v, u32>>) -> Result<Receipt> {
        self.insert_then(rec, keys.into(), None, 0, |_, _| Ok(()))
    }

    /// Records looking `keys` up. Where one is present, `found` gets 1 and `ids` its id.
    /// Elsewhere `found` gets 0 and `ids` stays.
    pub fn get<'v>(
        &self,
        rec: &mut Recorder<'_>,
        keys: impl Into<View<'v, u32>>,
        ids: impl Into<ViewMut<'v, u32>>,
        found: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        self.find(rec, keys.into(), Answer::Id, ids.into(), found.into())
    }

    /// Waits for all work submitted so far, and fails as a [`Receipt`] does if an insert was refused.
    pub fn check(&self) -> Result<()> {
        self.check_recorded()?;
        outcome(self.state.view().element(FAULT).to_vec()?[0], self.capacity())
    }

    /// Records removing all keys. The table then accepts inserts again.
    pub fn clear(&mut self, rec: &mut Recorder<'_>) -> Result<()> {
        rec.fill(&mut self.slots, 0)?;
        rec.fill(&mut self.state, 0)?;
        self.interrupted = false;
        Ok(())
    }

    fn check_recorded(&self) -> Result<()> {
        match self.interrupted {
            true => Err(Error::invalid("an error interrupted an insert into this hash table; clear the table")),
            false => Ok(()),
        }
    }

    /// Inserts `keys`, counts `pairs` against the capacity too, and lets `store` deal with the values.
    pub(super) fn insert_then(
        &mut self,
        rec: &mut Recorder<'_>,
        keys: View<'_, u32>,
        values: Option<View<'_, u32>>,
        pairs: usize,
        store: impl FnOnce(&mut Recorder<'_>, Inserted<'_>) -> Result<()>,
    ) -> Result<Receipt> {
        self.check_recorded()?;
        let len = keys.len();
        if let Some(values) = values {
            check_length("the array of values", values.len(), len)?;
            values.check_on(rec.gpu(), "the array of values")?;
        }
        let (mut places, mut added) = (rec.scratch::<u32>(len)?, rec.scratch::<u32>(len)?);
        let claim =
            rec.launch(CLAIM.plain()).work(Work::JUMP * 4 * len).read("keys", keys).write("slots", &mut self.slots);
        claim.write("state", &mut self.state).write("places", &mut places).invocations(len)?;
        if len > 0 {
            self.interrupted = true;
            let mark = rec.launch(MARK.plain()).read("slots", &self.slots).read("places", &places);
            mark.write("is_new", &mut added).invocations(len)?;
            Scan::inclusive(Sum).record_in_place(rec, &mut added)?;
            let decide = rec.launch(DECIDE.plain()).param("capacity", self.capacity() as u32);
            decide.param("pairs", pairs as u32).read("added", &added).write("state", &mut self.state).workgroups(1)?;
            rec.launch(COMMIT.plain())
                .read("keys", keys)
                .read("places", &places)
                .read("added", &added)
                .read("state", &self.state)
                .write("slots", &mut self.slots)
                .write("keys_by_id", &mut self.keys)
                .invocations(len)?;
            drop(added);
            store(rec, Inserted { table: self, places })?;
            self.interrupted = false;
        }
        let capacity = self.capacity();
        rec.receipt(self.state.view().element(FAULT), move |fault| outcome(fault, capacity))
    }

    pub(super) fn find(
        &self,
        rec: &mut Recorder<'_>,
        keys: View<'_, u32>,
        answer: Answer<'_>,
        results: ViewMut<'_, u32>,
        found: ViewMut<'_, u32>,
    ) -> Result<()> {
        check_length("the first output of a look-up", results.len(), keys.len())?;
        check_length("the second output of a look-up", found.len(), keys.len())?;
        let launch = rec
            .launch(FIND.plain())
            .work(Work::JUMP * 2 * keys.len())
            .flag("has_runs", matches!(answer, Answer::Run(_)));
        let launch = match answer {
            Answer::Id => launch.unused("by_id"),
            Answer::Value(by_id) | Answer::Run(by_id) => launch.read("by_id", by_id),
        };
        let launch = launch.read("keys", keys).read("slots", &self.slots);
        launch.write("results", results).write("found", found).invocations(keys.len())
    }
}
