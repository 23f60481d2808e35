//! Products of bands, and tridiagonal solves.

use lanework::banded::tridiagonal::{Batch, Tridiagonal};
use lanework::banded::{Band, Shape};
use lanework::io::Triplets;
use lanework::{Error, Gpu, Operator, Result, Scalar};

use crate::support::{assert_close, fetch, mapped, numbers, product, tests, transposed};

tests![
    bands_multiply,
    tridiagonal_systems_give_x,
    batches_give_x,
    a_singular_system_fails_its_receipt,
    bands_are_made_of_diagonals_or_a_triangle,
    right_hand_sides_share_a_matrix
];

async fn bands_multiply(gpu: &Gpu) -> Result<()> {
    let (rows, lower, upper, leading) = (500, 3, 2, 7);
    let (columns, x) = (numbers::<f32>(1, rows * leading), numbers(2, rows));
    let places = (0..rows).flat_map(|j: usize| (j.saturating_sub(upper)..rows.min(j + lower + 1)).map(move |i| (i, j)));
    let host = Triplets::from_entries(rows, rows, places.map(|(i, j)| (i, j, columns[j * leading + upper + i - j])))?;
    let from_lapack = Band::from_lapack(Shape::new(rows, lower, upper), &gpu.upload(&columns)?, leading)?;
    for band in [Band::new(gpu, &host)?, from_lapack] {
        let (mut y, rec) = (gpu.zeros(rows)?, &mut gpu.record());
        band.apply(rec, gpu.upload(&x)?.view(), y.view_mut())?;
        assert_close(&fetch(rec, &y).await?, &product(&host, &x), 1e-5, band);
    }
    Ok(())
}

type Options = for<'a> fn(Tridiagonal<'a, f32>) -> Tridiagonal<'a, f32>;

/// Three diagonals of which the middle dominates.
fn diagonals<T: Scalar>(rows: usize) -> [Vec<T>; 3] {
    [numbers(1, rows), mapped(&numbers::<T>(2, rows), |value| value + T::from_parts(4.0, 0.0)), numbers(3, rows)]
}

/// The matrix in which each of these pairs of rows are neighbours.
fn linked<T: Scalar>(rows: usize, links: impl Iterator<Item = (usize, usize)>) -> Result<Triplets<T>> {
    let [lower, diagonal, upper] = diagonals(rows);
    let beside = links.flat_map(|(row, next)| [(row, next, upper[row]), (next, row, lower[next])]);
    Triplets::from_entries(rows, rows, beside.chain((0..rows).map(|row| (row, row, diagonal[row]))))
}

async fn check(gpu: &Gpu, host: &Triplets<f32>, batch: &Batch, options: Options) -> Result<()> {
    let ([lower, diagonal, upper], x) = (diagonals(host.rows()), numbers(4, host.rows()));
    let (lower, diagonal, upper) = (gpu.upload(&lower)?, gpu.upload(&diagonal)?, gpu.upload(&upper)?);
    let (b, mut found, mut rec) = (gpu.upload(&product(host, &x))?, gpu.zeros(x.len())?, gpu.record());
    let receipt = options(Tridiagonal::new(&lower, &diagonal, &upper).batch(batch)).record(&mut rec, &b, &mut found)?;
    rec.submit()?;
    receipt.await?;
    assert_close(&found.read()?.await?, &x, 1e-5, batch);
    Ok(())
}

async fn tridiagonal_systems_give_x(gpu: &Gpu) -> Result<()> {
    let (one, chain) = (&Batch::contiguous(3000, 1), || (1..3000).map(|row| (row - 1, row)));
    let host = linked::<f32>(3000, chain())?;
    check(gpu, &host, one, |matrix| matrix).await?;
    check(gpu, &host, one, |matrix| matrix.pivoting(false)).await?;
    check(gpu, &transposed(&host)?, one, |matrix| matrix.transposed(true)).await?;
    check(gpu, &linked(3000, chain().chain([(2999, 0)]))?, one, |matrix| matrix.periodic(true)).await
}

async fn batches_give_x(gpu: &Gpu) -> Result<()> {
    let cut_at =
        |starts: &[usize]| linked::<f32>(600, (1..600).filter(|row| !starts.contains(row)).map(|row| (row - 1, row)));
    check(gpu, &cut_at(&[200, 400])?, &Batch::contiguous(200, 3), |matrix| matrix).await?;
    check(gpu, &cut_at(&[1, 50])?, &Batch::mixed(gpu, &[1, 49, 550])?, |matrix| matrix).await?;
    let columns = linked::<f32>(600, (20..600).map(|row| (row - 20, row)))?;
    check(gpu, &columns, &Batch::interleaved(30, 20), |matrix| matrix).await
}

async fn a_singular_system_fails_its_receipt(gpu: &Gpu) -> Result<()> {
    let (beside, diagonal) = (gpu.upload(&[-1.0f32; 100])?, gpu.upload(&[2.0; 100])?);
    let (mut x, mut rec) = (gpu.zeros(100)?, gpu.record());
    let receipt = Tridiagonal::new(&beside, &diagonal, &beside).periodic(true).record(&mut rec, &diagonal, &mut x)?;
    rec.submit()?;
    assert!(matches!(receipt.await, Err(Error::Singular { .. })));
    Ok(())
}

async fn bands_are_made_of_diagonals_or_a_triangle(gpu: &Gpu) -> Result<()> {
    // [[1, 4, 0], [4, 2, 5], [0, 5, 3]]
    let diagonals: [(isize, &[f32]); 3] = [(-1, &[4.0, 5.0]), (0, &[1.0, 2.0, 3.0]), (1, &[4.0, 5.0])];
    let lower = gpu.upload(&[1.0, 4.0, 2.0, 5.0, 3.0, 0.0])?;
    for band in [Band::from_diagonals(gpu, 3, &diagonals)?, Band::from_lapack_triangle(Shape::new(3, 1, 0), &lower, 2)?]
    {
        let (mut y, rec) = (gpu.zeros(3)?, &mut gpu.record());
        band.apply(rec, gpu.upload(&[1.0, 10.0, 100.0])?.view(), y.view_mut())?;
        assert_eq!(fetch(rec, &y).await?, [41.0, 524.0, 350.0]);
    }
    Ok(())
}

async fn right_hand_sides_share_a_matrix(gpu: &Gpu) -> Result<()> {
    let (host, x) = (linked::<f64>(50, (1..50).map(|row| (row - 1, row)))?, numbers(4, 150));
    let [lower, diagonal, upper] = diagonals::<f64>(50).map(|values| gpu.upload(&values));
    let b = gpu.upload(&Vec::from_iter(x.chunks(50).flat_map(|x| product(&host, x))))?;
    let (sides, mut found, mut rec) = (Batch::contiguous(50, 3), gpu.zeros(150)?, gpu.record());
    let receipt = Tridiagonal::new(&lower?, &diagonal?, &upper?)
        .right_hand_sides(&sides)
        .pivoting(false)
        .record(&mut rec, &b, &mut found)?;
    rec.submit()?;
    receipt.await?;
    assert_close(&found.read()?.await?, &x, 1e-13, "three sides");
    Ok(())
}
