// Bins between edges, found by a binary search. The last bin includes its upper edge.

#use primitives/sort/order_$order
#use lib/partition_point name=inner_edges_up_to Needle=T precedes=inner_edge_is_at_most
#use primitives/histogram/step packs=1

#read edges: T

fn edge(index: u32) -> T { return ordered(edges_at(index)); }

fn inner_edge_is_at_most(index: u32, rank: T) -> bool { return !t_less(rank, edge(index + 1u)); }

fn search_bins(rank: T) -> u32 {
    if t_less(rank, edge(0u)) || t_less(edge(counts_len()), rank) {
        return counts_len();
    }
    return inner_edges_up_to(counts_len() - 1u, rank);
}
