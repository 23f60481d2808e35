// A level above the rows of long tridiagonal systems: merges the links that the tiles of the level below left, or
// gives those tiles the unknowns at their ends. One invocation owns one link. Traffic: negligible beside the rows'.

#use banded/tridiagonal/tree

const PIVOTING = true;
const ITEMS = 1u;

// The places that each system has in `links`.
#param link_stride: u32
#param reducing: u32
#read links: T

fn is_reducing() -> bool {
    return params.reducing != 0u;
}

fn run(group: u32, lane: u32) {
    let tile = tile_of(group, team_of(lane));
    let has_link = member_of(lane) < tile.items;
    let number = tile.index * params.link_stride + tile.first + member_of(lane);
    var entries: array<T, 10>;
    var scale = 0u;
    if has_link {
        #for k in 0..10
        entries[$k] = links_at(number * LINK_CELLS + $k);
        #end
        scale = magnitude(links_at(number * LINK_CELLS + 10u));
    }
    let found = solve_tile(lane, tile, has_link, link_from(entries, scale));
    if has_link && !is_reducing() {
        #for k in 0..2
        output_set(4u * number + $k, found.left[$k]);
        output_set(4u * number + 2u + $k, found.right[$k]);
        #end
    }
}
