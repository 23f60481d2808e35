// Finishes the rows that `tiles` split. A team owns a tile: if the row in which the tile starts also
// ends in it, the team adds that row's carries from the earlier tiles, in a fixed order.

#use lib/team_sum size=8

#param alpha: T
#param tile_steps: u32
#read offsets: u32
#read tile_rows: u32
#read carries: T
#write y: T

const TEAM = 8u;

fn run(group: u32, lane: u32) {
    let tile = (group * WORKGROUP + lane) / TEAM;
    var row = 0u;
    var first_tile = tile;
    if tile < carries_len() && tile_rows_at(tile + 1u) > tile_rows_at(tile) {
        row = tile_rows_at(tile);
        first_tile = min((offsets_at(row) + row) / params.tile_steps, tile);
    }
    var sum = t_zero();
    for (var earlier = first_tile + lane % TEAM; earlier < tile; earlier += TEAM) {
        sum = t_add(sum, carries_at(earlier));
    }
    sum = team_sum(lane, sum);
    if first_tile < tile && lane % TEAM == 0u {
        y_set(row, t_fma(params.alpha, sum, y_at(row)));
    }
}
