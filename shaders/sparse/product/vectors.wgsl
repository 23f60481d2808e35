// The vectors and factors of y = alpha A x + beta y.

#param alpha: T
#param beta: T
#param alpha_is_one: u32
#param beta_is_zero: u32
#read x: T
#write y: T

// Stores a row of the result, given that row of A x. When beta is 0, y is not read.
fn store_row(row: u32, product: T) {
    var result = product;
    if params.alpha_is_one == 0u {
        result = t_mul(params.alpha, result);
    }
    if params.beta_is_zero == 0u {
        result = t_fma(params.beta, y_at(row), result);
    }
    y_set(row, result);
}
