use lanework::primitives::list::{self, END, NO_RANK};
use lanework::{Error, Gpu, Limit, internals};
use proptest::prelude::*;

use crate::support::{Random, assert_same, gpu, open, seeded};

/// Searches breadth first from the ends, against the links.
fn host_ranks(successors: &[u32]) -> Vec<u32> {
    let len = successors.len();
    let mut predecessors = vec![Vec::new(); len + 1];
    successors.iter().enumerate().for_each(|(node, &next)| predecessors[len.min(next as usize)].push(node));
    let (mut ranks, mut level, mut rank) = (vec![NO_RANK; len], predecessors[len].clone(), 0);
    while !level.is_empty() {
        level.iter().for_each(|&node| ranks[node] = rank);
        level = level.iter().flat_map(|&node| predecessors[node].iter().copied()).collect();
        rank += 1;
    }
    ranks
}

fn check_ranks(gpu: &Gpu, successors: &[u32]) {
    let input = gpu.upload(&[&[7], successors].concat()).unwrap();
    let (mut ranks, mut rec) = (gpu.zeros(successors.len() + 4).unwrap(), gpu.record());
    list::rank(&mut rec, input.slice(1..).unwrap(), ranks.slice_mut(3..3 + successors.len()).unwrap()).unwrap();
    rec.submit().unwrap();
    assert_same(&ranks.to_vec().unwrap(), &[vec![0; 3], host_ranks(successors), vec![0]].concat(), "ranks");
}

fn check_order(gpu: &Gpu, successors: &[u32], head: u32) {
    let len = successors.len();
    let mut first_predecessor = vec![END; len + 1];
    (0..len).rev().for_each(|node| first_predecessor[len.min(successors[node] as usize)] = node as u32);
    let path = std::iter::successors((len > 0).then_some(head), |&node| {
        let next = successors[node as usize];
        ((next as usize) < len && next != head && first_predecessor[next as usize] == node).then_some(next)
    });
    let mut expected: Vec<f32> = path.map(|node| node as f32 + 0.5).collect();
    let values = gpu.upload(&(0..len).map(|node| node as f32 + 0.5).collect::<Vec<_>>()).unwrap();
    let (mut output, mut count, mut rec) = (gpu.zeros(len).unwrap(), gpu.upload(&[99]).unwrap(), gpu.record());
    list::order(&mut rec, &gpu.upload(successors).unwrap(), head, &values, &mut output, &mut count).unwrap();
    rec.submit().unwrap();
    assert_eq!(count.to_vec().unwrap(), [expected.len() as u32]);
    expected.resize(len, 0.0);
    assert_same(&output.to_vec().unwrap(), &expected, "values");
}

fn shuffled(len: usize, random: &mut Random) -> Vec<u32> {
    let mut nodes: Vec<u32> = (0..len as u32).collect();
    nodes.sort_by_cached_key(|_| random.bits());
    nodes
}

/// One list that visits all the nodes in this order.
fn linked(nodes: &[u32]) -> Vec<u32> {
    let mut successors = vec![END; nodes.len()];
    nodes.windows(2).for_each(|pair| successors[pair[0] as usize] = pair[1]);
    successors
}

#[test]
fn one_list_is_ranked_and_ordered_around_every_edge() {
    for len in [0, 1, 2, 31, 32, 33, 257, 8193, 100_003] {
        for nodes in [shuffled(len, &mut Random(1)), (0..len as u32).collect()] {
            check_ranks(gpu(), &linked(&nodes));
            check_order(gpu(), &linked(&nodes), nodes.first().copied().unwrap_or(END));
        }
    }
}

#[test]
fn a_cycle_has_no_ranks_and_is_ordered_once_round() {
    for len in [1, 2, 70_000] {
        let successors: Vec<u32> = (1..=len).map(|next| next % len).collect();
        check_ranks(gpu(), &successors);
        check_order(gpu(), &successors, len / 2);
    }
    check_ranks(gpu(), &(0..5000).map(|node| node ^ 1).collect::<Vec<_>>());
}

#[test]
fn lists_that_outrun_every_walk_are_ranked_on_a_folded_grid() {
    let gpu = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 4));
    internals::retune(&gpu, &[("LIST_LONG_WALK", 40), ("LIST_SHORT_WALK", 1)]);
    for len in [4, 5, 16, 17, 1024, 4096, 4097, 16_000] {
        let nodes = shuffled(len, &mut Random(2));
        check_ranks(&gpu, &linked(&nodes));
        check_order(&gpu, &linked(&nodes), nodes[len / 3]);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn cuts_merges_cycles_and_wild_indices_give_the_documented_results(
        (seed, len, changes) in (any::<u64>(), 1..6000usize, prop::sample::select(vec![1, 3, 30, 6000])),
    ) {
        let mut random = Random(seed);
        let mut successors = linked(&shuffled(len, &mut random));
        for _ in 0..changes {
            let next = [END, len as u32, random.bits() as u32, random.below(len) as u32][random.below(6).min(3)];
            successors[random.below(len)] = next;
        }
        check_ranks(gpu(), &successors);
        check_order(gpu(), &successors, random.below(len) as u32);
    }
}

#[test]
fn a_head_past_the_nodes_and_a_short_output_are_errors() {
    let (successors, rec) = (gpu().upload(&[1, END]).unwrap(), &mut gpu().record());
    let (mut output, mut one) = (gpu().zeros(2).unwrap(), gpu().zeros(1).unwrap());
    let error = list::order(rec, &successors, 2, &successors, &mut output, &mut one).unwrap_err();
    insta::assert_snapshot!(error, @"the head of a list is 2, but there are only 2 nodes");
    assert!(matches!(list::rank(rec, &successors, &mut one), Err(Error::Shape { .. })));
}
