// C += A B as sums of rows of B: the cubic product, for sparse rows, few rows and small matrices.
//
// One invocation owns one pack of C and a slice of the inner dimension, and neighbours read neighbouring packs of B.
// Traffic: A once, and a row of B through the cache for each one in A.

#use bits/cell
#use bits/product/semiring
#use bits/product/store_$store
#use bits/product/weights
#use bits/block x=a
#use bits/block x=b

#param packs: u32
#param inner_packs: u32
#param slice_packs: u32
#read a: vec4u
#read b: vec4u

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    if cell.item >= params.items || !is_light(cell.item * params.rows + cell.row) {
        return;
    }
    let pack = cell.position % params.packs;
    let first = cell.position / params.packs * params.slice_packs;
    let destination = c_first_pack(cell.item, cell.row) + pack;
    var sum = start_sum(destination);
    for (var index = first; index < min(first + params.slice_packs, params.inner_packs); index++) {
        let picks = a_at(a_first_pack(cell.item, cell.row) + index);
        #for word in 0..4
        for (var rest = picks[$word]; rest != 0u; rest &= rest - 1u) {
            sum = add(sum, b_at(b_first_pack(cell.item, index * 128u + $word * 32u + firstTrailingBit(rest)) + pack));
        }
        #end
    }
    finish_sum(destination, sum);
}
