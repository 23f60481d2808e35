// Y = alpha A X + beta Y for a CSR matrix with even rows and up to four vectors, which lie one after another.
//
// Neighbouring lanes share a row. Traffic: the matrix once for all the vectors, X through the cache, Y once.

#use sparse/pattern m=a
#use sparse/product/vectors
#use sparse/product/values_full
#use sparse/product/teams

#param vectors: u32

fn run(group: u32, lane: u32) {
    let seat = seat_of(lane);
    let row = group * params.group_rows + seat.row;
    let is_seated = seat.row < params.group_rows && row < a_rows();
    let entries = select(vec2u(), a_row(min(row, a_rows() - 1u)), is_seated);
    // Spare sums repeat the last vector.
    let starts = min(vec4u(0u, 1u, 2u, 3u), vec4u(params.vectors - 1u)) * (x_len() / params.vectors);
    var sums = array<T, 4>(t_zero(), t_zero(), t_zero(), t_zero());
    for (var entry = entries.x + seat.member; entry < entries.y; entry += params.members) {
        let value = value_at(entry);
        let places = starts + a_columns_at(entry);
        #loop k in 0..4
        sums[$k] = t_fma(value, x_at(places[$k]), sums[$k]);
        #end
    }
    #loop k in 0..4
    sums[$k] = team_sum(lane, seat, sums[$k]);
    if is_seated && seat.member == 0u && $k < params.vectors {
        store_row($k * a_rows() + row, sums[$k]);
    }
    #end
}
