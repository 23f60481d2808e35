// Tells a singular system from an ill-conditioned one, where elimination met a pivot that may be a rounded zero.
// Other systems return at once.
//
// With rows (a, d, c), the determinant is trace(the product of [[d, -a], [c, 0]]) - product(-a) - product(-c).
// It is found without rounding, modulo a prime. One invocation multiplies DETERMINANT_ITEMS rows, or as many products
// of the launch before. Traffic: the diagonals once.

#use banded/tridiagonal/diagonals
#use banded/tridiagonal/residue

// The runs of the longest system, in this launch and in the one before.
#param runs: u32
#param earlier_runs: u32
// An item stands for 2^`item_bits` rows.
#param item_bits: u32
// Empty in the first launch.
#read earlier: vec4u
// Empty in the last.
#write products: vec4u

// The 2 x 2 matrix by rows, and the two products.
alias Product = array<Residue, 6>;

fn item_at(index: u32, system: System, item: u32) -> Product {
    if earlier_len() == 0u {
        let entries = coefficients(system, item);
        let below = residue_neg(residue_of(entries[0]));
        let above = residue_of(entries[2]);
        return Product(residue_of(entries[1]), below, above, Residue(), below, residue_neg(above));
    }
    var product: Product;
    #for k in 0..6
    product[$k] = earlier_at(6u * (index * params.earlier_runs + item) + $k);
    #end
    return product;
}

fn times(a: Product, b: Product) -> Product {
    var product: Product;
    #loop i in 0..2
    #loop j in 0..2
    product[2u * $i + $j] = residue_add(residue_mul(a[2u * $i], b[$j]), residue_mul(a[2u * $i + 1u], b[2u + $j]));
    #end
    product[4u + $i] = residue_mul(a[4u + $i], b[4u + $i]);
    #end
    return product;
}

fn run(group: u32, lane: u32) {
    let index = (group * WORKGROUP + lane) % params.count;
    let part = (group * WORKGROUP + lane) / params.count;
    let system = system_at(index);
    if part >= params.runs || atomicLoad(&status_data[status_index(1u + system.number)]) == 0u {
        return;
    }
    let end = min((part + 1u) * DETERMINANT_ITEMS, ((system.len - 1u) >> params.item_bits) + 1u);
    var product = Product(RESIDUE_ONE, Residue(), Residue(), RESIDUE_ONE, RESIDUE_ONE, RESIDUE_ONE);
    for (var item = part * DETERMINANT_ITEMS; item < end; item++) {
        product = times(item_at(index, system, item), product);
    }
    if products_len() != 0u {
        #for k in 0..6
        products_set(6u * (index * params.runs + part) + $k, product[$k]);
        #end
        return;
    }
    let corners = residue_neg(residue_add(product[4], product[5]));
    if residue_is_zero(residue_add(residue_add(product[0], product[3]), corners)) {
        report(system, SINGULAR);
    }
}
