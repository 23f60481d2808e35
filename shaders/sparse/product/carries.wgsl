// Finishes the rows that run over several tiles. A team owns the tile in which such a row ends, and adds that row's
// carries from the earlier tiles, in a fixed order.

#use sparse/product/teams

#param alpha: T
// Two words for each tile: the row, and the number of earlier tiles that it lies in.
#read spans: u32
#read carries: T
#write y: T

fn run(group: u32, lane: u32) {
    let seat = seat_of(lane);
    let tile = group * params.group_rows + seat.row;
    var earlier_tiles = 0u;
    if tile < carries_len() {
        earlier_tiles = spans_at(2u * tile + 1u);
    }
    var sum = t_zero();
    for (var back = seat.member; back < earlier_tiles; back += params.members) {
        sum = t_add(sum, carries_at(tile - 1u - back));
    }
    sum = team_sum(lane, seat, sum);
    if earlier_tiles > 0u && seat.member == 0u {
        let row = spans_at(2u * tile);
        y_set(row, t_fma(params.alpha, sum, y_at(row)));
    }
}
