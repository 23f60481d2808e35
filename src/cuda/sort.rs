//! A radix sort that reads its keys once in each pass. A block gets its offsets by decoupled look-back: it waits for
//! the counts of earlier blocks, which WGSL cannot safely do.

use std::ops::Range;

use super::step::Operand;
use super::{Command, Cuda, Kernel};
use crate::{Element, Recorder, Result, View};

const DIGIT_BITS: u32 = 8;

/// A count for each digit.
const COUNTS_BYTES: u64 = 4 << DIGIT_BITS;

/// `Pass` in shaders/cuda/sort.cuh.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Arguments {
    arrays: [u64; 4],
    totals: u64,
    states: u64,
    flips: u64,
    last_key: u64,
    len: u32,
    shift: u32,
    end_bit: u32,
    unused: u32,
}

/// A sort's options.
#[derive(Clone)]
pub(crate) struct Order {
    /// `"unsigned"`, `"signed"` or `"float"`.
    pub(crate) kind: &'static str,
    pub(crate) bits: Range<u32>,
    pub(crate) descending: bool,
    /// Whether only as many keys are sorted as a count on the device says.
    pub(crate) has_length: bool,
}

/// The operands that a pass takes as its keys, sorted keys, values and sorted values.
type Route = [Option<usize>; 4];

pub(crate) struct Job<'a> {
    pub(super) order: Order,
    /// The bits of a key.
    width: u32,
    len: usize,
    pub(super) operands: Vec<Operand<'a>>,
    routes: Vec<Route>,
}

impl<'a> Job<'a> {
    fn new<K: Element>(order: Order, len: usize, route: impl Fn(usize, usize) -> Route) -> Option<Self> {
        let (width, passes) = (8 * size_of::<K>() as u32, order.bits.len().div_ceil(DIGIT_BITS as usize));
        let has_kernel = width >= 32 && len > 0 && passes > 0;
        let routes = || (0..passes).map(|pass| route(pass, passes - 1 - pass)).collect();
        has_kernel.then(|| Self { order, width, len, operands: Vec::new(), routes: routes() })
    }

    /// A sort that goes back and forth between each array and its spare, if there is a kernel for it.
    /// After an odd number of passes the result is in the spares.
    pub(crate) fn in_place<K: Element, V: Element>(
        order: Order,
        keys: [View<'a, K>; 2],
        values: Option<[View<'a, V>; 2]>,
    ) -> Option<Self> {
        if values.is_some_and(|[values, _]| size_of::<V>() != 4 || values.len() != keys[0].len()) {
            return None;
        }
        let mut job = Self::new::<K>(order, keys[0].len(), |pass, _| {
            let (from, to) = (pass % 2, 1 - pass % 2);
            [Some(from), Some(to), values.map(|_| 2 + from), values.map(|_| 2 + to)]
        })?;
        job.operands.extend(keys.map(|keys| Operand::written(keys.cast())));
        job.operands.extend(values.into_iter().flatten().map(|values| Operand::written(values.cast())));
        Some(job)
    }

    /// An arg-sort, which leaves `keys` alone and ends in the first array of indices. Spares that no pass needs may be empty.
    pub(crate) fn indices<K: Element>(
        order: Order,
        keys: View<'a, K>,
        spare_keys: [View<'a, K>; 2],
        indices: [View<'a, u32>; 2],
    ) -> Option<Self> {
        let mut job = Self::new::<K>(order, keys.len(), |pass, later| {
            let from = if pass == 0 { 0 } else { 2 - pass % 2 };
            [Some(from), (later > 0).then_some(1 + pass % 2), (pass > 0).then_some(4 - later % 2), Some(3 + later % 2)]
        })?;
        job.operands.push(Operand::read(keys.cast()));
        job.operands.extend(spare_keys.map(View::cast).into_iter().chain(indices).map(Operand::written));
        Some(job)
    }

    /// The bytes of keys in all the passes.
    pub(super) fn sorted_bytes(&self) -> u64 {
        self.len as u64 * u64::from(self.width / 8) * self.routes.len() as u64
    }

    pub(super) fn module(&self) -> &'static str {
        match (self.width, self.order.is_float()) {
            (32, false) => "sort_u32",
            (32, true) => "sort_f32",
            (_, false) => "sort_u64",
            (_, true) => "sort_f64",
        }
    }

    pub(super) fn kernel_names(&self) -> [&'static str; 2] {
        ["count", if self.routes[0][3].is_some() { "scatter_pairs" } else { "scatter_keys" }]
    }

    pub(super) fn record(self, cuda: &Cuda, rec: &mut Recorder<'_>, (count, scatter): (Kernel, Kernel)) -> Result<()> {
        let (len, Self { order, width, operands, routes, .. }) = (self.len as u32, self);
        let (tiles, counters) =
            (len.div_ceil(scatter.tile), len.div_ceil(count.tile).min(2 * cuda.driver.multiprocessors()));
        let (totals_bytes, states_bytes) = (8 * COUNTS_BYTES, u64::from(tiles + 1) * COUNTS_BYTES);
        cuda.record(rec, &operands, totals_bytes + states_bytes, move |addresses| {
            let totals = addresses[addresses.len() - 1];
            let mut commands = vec![Command::Clear { address: totals, bytes: totals_bytes }];
            for (route, pass) in routes.iter().zip(0..) {
                let shift = order.bits.start + pass * DIGIT_BITS;
                let arguments = Arguments {
                    arrays: route.map(|operand| operand.map_or(0, |index| addresses[index])),
                    totals: totals + u64::from(pass) * COUNTS_BYTES,
                    states: totals + totals_bytes,
                    flips: order.flips(width),
                    last_key: order.last_key(width, shift),
                    len,
                    shift,
                    end_bit: order.bits.end,
                    unused: 0,
                };
                if pass == 0 {
                    commands.push(count.launch(counters, &arguments));
                }
                commands.push(Command::Clear { address: arguments.states, bytes: states_bytes });
                commands.push(scatter.launch(tiles, &arguments));
            }
            commands
        })
    }
}

impl Order {
    fn is_float(&self) -> bool {
        self.kind == "float"
    }

    /// The bits that are inverted in each key, for its sign and for a descending sort.
    fn flips(&self, width: u32) -> u64 {
        let sign = u64::from(self.kind == "signed") << (width - 1);
        if self.descending { !sign } else { sign }
    }

    /// A key that has the greatest digit of any in the pass at `shift`. The last tile is filled up with it.
    fn last_key(&self, width: u32, shift: u32) -> u64 {
        let minus_infinity = if width == 32 { f32::NEG_INFINITY.to_bits().into() } else { f64::NEG_INFINITY.to_bits() };
        match self.is_float() && self.descending {
            false => !self.flips(width),
            true if self.bits.end.min(shift + DIGIT_BITS) == width => minus_infinity,
            true => 0,
        }
    }
}
