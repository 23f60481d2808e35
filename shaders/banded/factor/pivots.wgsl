// The matrix of a factorisation without row exchanges, A = L D U with unit L and U, and the boosting of its pivots.

#use lib/size
#use banded/lib/square
#use banded/lib/state

// Whether the two sizes below are fractions of the largest entry.
#param relative: u32
#param threshold: Real
#param replacement: Real
#write factors: T

// The threshold and the replacement, for this matrix.
alias Boost = array<Real, 2>;

fn matrix_boost() -> Boost {
    let largest = size_with_key(atomicLoad(&state_data[state_index(LARGEST)]));
    var boost = Boost(params.threshold, params.replacement);
    #loop k in 0..2
    boost[$k] = real_mul(boost[$k], real_select(real_one(), largest, params.relative != 0u));
    #end
    return boost;
}

fn is_unusable(a: Square, pivot: T, boost: Boost) -> bool {
    if is_hermitian(a) {
        return !real_less(real_zero(), t_re(pivot));
    }
    return key_of(size_of(pivot)) <= key_of(boost[0]);
}

fn boosted(a: Square, pivot: T, boost: Boost) -> T {
    if is_unusable(a, pivot, boost) {
        let size = boost[1];
        return t_from_parts(real_select(size, real_neg(size), real_less(t_re(pivot), real_zero())), real_zero());
    }
    return t_select(pivot, t_from_parts(t_re(pivot), real_zero()), is_hermitian(a));
}

fn report_pivot(a: Square, row: u32, pivot: T, boost: Boost) {
    if is_unusable(a, pivot, boost) {
        atomicAdd(&state_data[state_index(BOOSTED_PIVOTS)], 1u);
        if is_hermitian(a) {
            report_failure(a.origin + row);
        }
    }
}
