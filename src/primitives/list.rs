//! Ranking linked lists.
//!
//! Node `i` links to node `successors[i]`. [`END`], or any other index past the array, ends a list.
//!
//! One node in 32 is a splitter. Each splitter walks to the next one, and pointer jumping ranks the short list of
//! splitters. They then walk again, to rank the nodes between them. That is linear work. A walk gives up after 1,024
//! links, which happens only on cycles and on lists built to avoid the splitters. Those take up to log₂ n rounds of
//! pointer jumping over all nodes.

use super::scatter;
use crate::error::check_length;
use crate::gpu::{Kernel, Tunable, Work};
use crate::{Array, Element, Error, Recorder, Result, View, ViewMut};

/// The successor of a list's last node.
pub const END: u32 = u32::MAX;

/// The rank of a node that is on a cycle or leads into one.
pub const NO_RANK: u32 = u32::MAX;

/// The nodes for each splitter. At log₂ n or more, ranking the splitters is linear work.
static SPACING: Tunable = Tunable::new("LIST_SPACING", 32, 32);
/// The most links that a splitter follows, and that any other node does.
static LONG_WALK: Tunable = Tunable::new("LIST_LONG_WALK", 1024, 1024);
static SHORT_WALK: Tunable = Tunable::new("LIST_SHORT_WALK", 128, 128);

pub(super) static SHORTEN: Kernel = Kernel::new("primitives/list/shorten").tuning(&[&SPACING, &LONG_WALK]);
pub(super) static SPREAD: Kernel = Kernel::new("primitives/list/spread").tuning(&[&SPACING, &LONG_WALK]);
pub(super) static STRAGGLERS: Kernel = Kernel::new("primitives/list/stragglers").tuning(&[&SPACING, &SHORT_WALK]);
pub(super) static JUMP: Kernel = Kernel::new("primitives/list/jump");
pub(super) static REVERSE: Kernel = Kernel::new("primitives/list/reverse");
pub(super) static COUNT: Kernel = Kernel::new("primitives/list/count");

/// Records writing each node's rank: the number of links from it to the last node of its list.
///
/// There may be many lists, and they may merge, so with each node's parent as its successor this gives depths in a
/// forest. A node that never reaches an end gets [`NO_RANK`]. Scratch is a little over three words a node.
///
/// ```
/// use lanework::primitives::list::{self, END};
///
/// let gpu = lanework::Gpu::open()?;
/// let (successors, mut ranks) = (gpu.upload(&[2, 0, 3, END])?, gpu.zeros(4)?);
/// let mut rec = gpu.record();
/// list::rank(&mut rec, &successors, &mut ranks)?;
/// rec.submit()?;
/// assert_eq!(ranks.to_vec()?, [2, 3, 1, 0]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn rank<'v>(
    rec: &mut Recorder<'_>,
    successors: impl Into<View<'v, u32>>,
    ranks: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (successors, ranks) = (successors.into(), ranks.into());
    check_length("the array of ranks", ranks.len(), successors.len())?;
    ranks.check_apart_from(successors, "the successors and the ranks of a list")?;
    rank_toward(rec, successors, END, ranks)
}

/// Records writing the values of the list that starts at `head` to the start of `output`, in list order, and their
/// number to `count[0]`. `output` is as long as `values`, and the rest of it stays.
///
/// The list stops at its end or where it returns to `head`. It also stops before a node that has another predecessor
/// with a lower index, so what is written is always the true start of the list. With no nodes, `head` is ignored.
/// Scratch is a little over five words a node.
///
/// ```
/// use lanework::primitives::list::{self, END};
///
/// let gpu = lanework::Gpu::open()?;
/// let (successors, values) = (gpu.upload(&[2, 0, END])?, gpu.upload(&[0.5f32, 1.5, 2.5])?);
/// let (mut ordered, mut count) = (gpu.zeros(3)?, gpu.zeros(1)?);
/// let mut rec = gpu.record();
/// list::order(&mut rec, &successors, 1, &values, &mut ordered, &mut count)?;
/// rec.submit()?;
/// assert_eq!((ordered.to_vec()?, count.to_vec()?), (vec![1.5, 0.5, 2.5], vec![3]));
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn order<'v, T: Element>(
    rec: &mut Recorder<'_>,
    successors: impl Into<View<'v, u32>>,
    head: u32,
    values: impl Into<View<'v, T>>,
    output: impl Into<ViewMut<'v, T>>,
    count: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let (successors, values, output, count) = (successors.into(), values.into(), output.into(), count.into());
    let len = successors.len();
    check_length("the array of values", values.len(), len)?;
    check_length("the output of a list's values", output.len(), len)?;
    check_length("the count of a list's nodes", count.len(), 1)?;
    if len == 0 {
        return rec.fill(count, 0);
    }
    if head as usize >= len {
        return Err(Error::invalid(format!("the head of a list is {head}, but there are only {len} nodes")));
    }
    // A node's place is its rank in the reversed list.
    let (mut predecessors, mut places) = (rec.scratch(len)?, rec.scratch(len)?);
    rec.fill(&mut predecessors, END)?;
    let reverse = rec.launch(REVERSE.plain()).param("head", head).read("successors", successors);
    reverse.write("predecessors", &mut predecessors).invocations(len)?;
    rank_toward(rec, predecessors.view(), head, places.view_mut())?;
    let last = rec.launch(COUNT.plain()).read("successors", successors).read("places", &places);
    last.write("count", count).invocations(len)?;
    scatter(rec, values, &places, output)
}

fn rank_toward(rec: &mut Recorder<'_>, successors: View<'_, u32>, root: u32, ranks: ViewMut<'_, u32>) -> Result<()> {
    let len = successors.len();
    let mut spares = [rec.scratch(len)?, rec.scratch(len)?, rec.scratch(len)?];
    rank_with_spares(rec, successors, root, ranks, spares.each_mut().map(Array::view_mut))
}

/// Unless `root` is [`END`], nodes that don't lead to it get ranks past the array. The spares are as long as the list.
pub(crate) fn rank_with_spares(
    rec: &mut Recorder<'_>,
    successors: View<'_, u32>,
    root: u32,
    mut ranks: ViewMut<'_, u32>,
    [mut targets, mut spare_targets, mut spare_links]: [ViewMut<'_, u32>; 3],
) -> Result<()> {
    let (len, splitters) = (successors.len(), successors.len().div_ceil(rec.gpu().tuned(&SPACING)));
    let mut splitter_ranks = rec.scratch(splitters)?;
    // Walks may merge, so that each goes its whole length.
    let [long_walk, short_walk] = [&LONG_WALK, &SHORT_WALK].map(|links| rec.gpu().tuned(links));
    let shorten = rec.launch(SHORTEN.plain()).steps(long_walk).param("root", root).read("successors", successors);
    shorten
        .write("targets", targets.slice_mut(..splitters)?)
        .write("links", &mut splitter_ranks)
        .invocations(splitters)?;
    let hops = Hops { targets: targets.slice_mut(..splitters)?, links: splitter_ranks.view_mut() };
    let spare = Hops { targets: spare_targets.slice_mut(..splitters)?, links: spare_links.slice_mut(..splitters)? };
    jump(rec, [hops, spare], None)?;

    rec.fill(&mut ranks, NO_RANK)?;
    let spread = rec.launch(SPREAD.plain()).steps(long_walk).param("root", root).read("successors", successors);
    spread.read("splitter_ranks", &splitter_ranks).write("ranks", &mut ranks).invocations(splitters)?;

    let mut pending = rec.scratch(1)?;
    rec.fill(&mut pending, 0)?;
    rec.launch(STRAGGLERS.plain())
        .steps(short_walk)
        .param("root", root)
        .read("successors", successors)
        .read("splitter_ranks", &splitter_ranks)
        .write("ranks", &mut ranks)
        .write("targets", &mut targets)
        .write("pending", &mut pending)
        .invocations(len)?;
    let spare = Hops { targets: spare_targets, links: spare_links };
    jump(rec, [Hops { targets, links: ranks }, spare], Some(pending))
}

/// For each node, a node further down its list and the number of links to it.
struct Hops<'a> {
    targets: ViewMut<'a, u32>,
    links: ViewMut<'a, u32>,
}

/// Turns the links of the first side's hops into ranks, by pointer jumping. The second side is spare.
///
/// `pending` is a word on the device that holds 0 or the number of nodes. With it, rounds stop once all are ranked.
fn jump(rec: &mut Recorder<'_>, mut sides: [Hops<'_>; 2], mut pending: Option<Array<u32>>) -> Result<()> {
    let (len, mut still_pending) = (sides[0].targets.len(), rec.scratch(1)?);
    // Rounds run or are skipped in pairs, so that the result is always on the first side.
    let rounds = len.next_power_of_two().ilog2().max(1).next_multiple_of(2);
    for round in 1..=rounds {
        let reports = pending.is_some() && round % 2 == 0;
        if reports {
            rec.fill(&mut still_pending, 0u32)?;
        }
        let [old, new] = &mut sides;
        rec.launch(JUMP.plain())
            .work(Work::JUMP * len)
            .flag("is_last", round == rounds)
            .read("targets", old.targets.view())
            .read("links", old.links.view())
            .write("new_targets", &mut new.targets)
            .write("new_links", &mut new.links)
            .write_some("pending", reports.then(|| still_pending.view_mut()))
            .up_to(pending.as_ref().map(Array::view), Kernel::WORKGROUP, len)?;
        if reports && let Some(pending) = &mut pending {
            std::mem::swap(pending, &mut still_pending);
        }
        sides.reverse();
    }
    Ok(())
}
