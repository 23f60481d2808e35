//! Vector operations.

use lanework::dense::{self, Aggregates};
use lanework::{Complex, Gpu, Result, Scalar};

use crate::support::{LEN, assert_close, assert_same, below, fetch, mapped, numbers, picked, tests, zipped};

tests![
    vectors_of_f32_match_the_host,
    vectors_of_f64_match_the_host,
    complex_vectors_match_the_host,
    aggregates_restrict_and_prolong
];

async fn vectors_of_f32_match_the_host(gpu: &Gpu) -> Result<()> {
    check_vectors::<f32>(gpu, 1e-5).await
}

async fn vectors_of_f64_match_the_host(gpu: &Gpu) -> Result<()> {
    check_vectors::<f64>(gpu, 1e-13).await
}

async fn complex_vectors_match_the_host(gpu: &Gpu) -> Result<()> {
    check_vectors::<Complex<f32>>(gpu, 1e-5).await
}

async fn check_vectors<T: Scalar>(gpu: &Gpu, tolerance: f64) -> Result<()> {
    let (x, y, rec) = (numbers::<T>(1, 5003), numbers::<T>(2, 5003), &mut gpu.record());
    let (on_x, on_y, mut z) = (gpu.upload(&x)?, gpu.upload(&y)?, gpu.upload(&y)?);
    let (x, y, real) = (mapped(&x, T::to_complex), mapped(&y, T::to_complex), |value| T::from_parts(value, 0.0));
    let check = |found: Vec<T>, expected: &[Complex<f64>], what: &str| {
        assert_close(&mapped(&found, T::to_complex), expected, tolerance, what);
    };

    dense::scale(rec, real(2.0), &mut z)?;
    dense::axpy(rec, real(3.0), &on_x, &mut z)?;
    dense::xpay(rec, &on_x, real(0.5), &mut z)?;
    dense::axpby(rec, real(-1.0), &on_x, real(2.0), &mut z)?;
    dense::axpbypcz(rec, real(1.0), &on_x, real(-1.0), &mut z, real(7.0), &on_y)?;
    check(fetch(rec, &z).await?, &zipped(&x, &y, |x, y| 5.0 * y - 3.0 * x), "combinations");
    dense::multiply(rec, &on_x, &on_y, &mut z)?;
    dense::multiply_in_place(rec, &on_x, &mut z)?;
    check(fetch(rec, &z).await?, &zipped(&x, &y, |x, y| x * x * y), "products");
    rec.copy(&on_x, &mut z)?;
    dense::power(rec, &mut z, 3.0)?;
    check(fetch(rec, &z).await?, &mapped(&x, |x| x * x * x), "cubes");

    dense::dot(rec, &on_x, &on_y, z.slice_mut(..1)?)?;
    dense::dot_unconjugated(rec, &on_x, &on_y, z.slice_mut(1..2)?)?;
    let dots = [zipped(&x, &y, |x, y| x.conj() * y), zipped(&x, &y, |x, y| x * y)].map(|terms| terms.iter().sum());
    check(fetch(rec, z.slice(..2)?).await?, &dots, "dot products");

    let (mut norms, mut place, sizes) = (gpu.zeros::<T::Real>(3)?, gpu.zeros(1)?, mapped(&x, Complex::norm));
    let largest = sizes.iter().copied().fold(0.0, f64::max);
    dense::norm(rec, &on_x, norms.slice_mut(..1)?)?;
    dense::one_norm(rec, &on_x, norms.slice_mut(1..2)?)?;
    dense::max_norm(rec, &on_x, norms.slice_mut(2..)?)?;
    dense::arg_max_abs(rec, &on_x, &mut place)?;
    let expected = [sizes.iter().map(|size| size * size).sum::<f64>().sqrt(), sizes.iter().sum(), largest];
    let ratios = zipped(&fetch(rec, &norms).await?, &expected, |found, expected| found.into() / expected);
    assert_close(&ratios, &[1.0; 3], tolerance, "norms");
    assert_eq!(Some(fetch(rec, &place).await?[0] as usize), sizes.iter().position(|&size| size == largest));
    Ok(())
}

async fn aggregates_restrict_and_prolong(gpu: &Gpu) -> Result<()> {
    let (groups, values, rec) = (below(300, 1, LEN), below(1000, 2, LEN), &mut gpu.record());
    let (mut fine, mut coarse, mut sums) = (gpu.upload(&values)?, gpu.zeros(300)?, vec![0; 300]);
    let aggregates = Aggregates::new(rec, &gpu.upload(&groups)?, 300)?;
    aggregates.restrict(rec, &fine, &mut coarse)?;
    aggregates.prolong(rec, &coarse, &mut fine)?;
    groups.iter().zip(&values).for_each(|(&group, value)| sums[group as usize] += value);
    assert_same(&fetch(rec, &coarse).await?, &sums);
    assert_same(&fetch(rec, &fine).await?, &picked(&sums, &groups));
    Ok(())
}
