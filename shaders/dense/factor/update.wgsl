// Subtracts a panel of the factors times the solved rows from the rows `top` to `bottom`.
//
// One invocation owns DENSE_PATCH rows, spread out so that neighbours read neighbouring words, of DENSE_PATCH columns.
// Traffic: those rows in and out, and the panel and the solved rows through the cache.

#use dense/factor/operands

#param top: u32
#param bottom: u32

fn run(group: u32, lane: u32) {
    let spread = (params.bottom - params.top + DENSE_PATCH - 1u) / DENSE_PATCH;
    let index = group * WORKGROUP + lane;
    let row = params.top + index % spread;
    let column = params.left + index / spread * DENSE_PATCH;
    let last = last_column();
    if column > last {
        return;
    }
    var sums: array<array<T, DENSE_PATCH>, DENSE_PATCH>;
    #for j in 0..DENSE_PATCH
    #for i in 0..DENSE_PATCH
    sums[$j][$i] = side_at(min(row + $i * spread, params.bottom - 1u), min(column + $j, last));
    #end
    #end
    for (var step = params.first; step < params.end; step++) {
        var entries: array<T, DENSE_PATCH>;
        #for i in 0..DENSE_PATCH
        entries[$i] = t_neg(factor_at(min(row + $i * spread, params.bottom - 1u), step));
        #end
        #loop j in 0..DENSE_PATCH
        {
            let solved = side_at(step, min(column + $j, last));
            #loop i in 0..DENSE_PATCH
            sums[$j][$i] = t_fma(entries[$i], solved, sums[$j][$i]);
            #end
        }
        #end
    }
    #for j in 0..DENSE_PATCH
    #for i in 0..DENSE_PATCH
    if row + $i * spread < params.bottom && column + $j <= last {
        set_side(row + $i * spread, column + $j, sums[$j][$i]);
    }
    #end
    #end
}
