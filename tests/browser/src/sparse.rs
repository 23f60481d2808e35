//! Building sparse matrices, and their products.

use std::collections::BTreeMap;

use lanework::io::Triplets;
use lanework::sparse::{Assembly, Csr, Format, Matrix, Precision, Region, Stencil, Storage, ordering};
use lanework::{Complex, Error, Gpu, Operator, Result, Scalar};

use crate::support::{
    assert_close, assert_same, below, fetch, indices, mapped, numbers, product, stable_order, tests, transposed,
    with_bindings, words, zipped,
};

tests![
    products_match_the_host_in_each_type,
    every_format_gives_the_same_product,
    a_large_matrix_chooses_its_format,
    transposes_multiply_and_are_built,
    matrices_are_built_from_device_arrays,
    bad_arrays_and_values_are_named,
    values_are_edited_and_read_in_place,
    orderings_run_on_the_host,
];

/// A 300 x 200 matrix with empty rows, repeated places and one long row.
fn uneven<T: Scalar>() -> Result<Triplets<T>> {
    let rows = mapped(&below(400, 1, 1500), |row| if row < 300 { row as usize } else { 7 });
    let places = zipped(&rows, &below(200, 2, 1500), |row, column| (row, column as usize));
    Triplets::from_entries(300, 200, zipped(&places, &numbers(3, 1500), |(row, column), value| (row, column, value)))
}

/// A grid's pattern with random values, so that it is not symmetric.
fn even<T: Scalar>(side: usize) -> Result<Triplets<T>> {
    let grid = Stencil::Poisson2d.triplets::<T>(side)?;
    let entries = grid.iter().zip(numbers(4, grid.entries())).map(|((row, column, _), value)| (row, column, value));
    Triplets::from_entries(grid.rows(), grid.columns(), entries)
}

async fn check_product<T: Scalar>(gpu: &Gpu, a: &dyn Operator<T>, host: &Triplets<T>, what: &str) -> Result<()> {
    let (x, mut y, rec) = (numbers(5, host.columns()), gpu.zeros(host.rows())?, &mut gpu.record());
    a.apply(rec, gpu.upload(&x)?.view(), y.view_mut())?;
    assert_close(&fetch(rec, &y).await?, &product(host, &x), 1e-5, what);
    Ok(())
}

/// The matrix must hold the host's entries in order, with those at one place added up.
async fn check_entries(a: &Csr<f32>, host: &Triplets<f32>) -> Result<()> {
    let mut sums = BTreeMap::new();
    host.iter().for_each(|(row, column, value)| *sums.entry((row, column)).or_insert(0.0) += value);
    let expected = Vec::from_iter(sums.into_iter().map(|((row, column), sum)| (row, column, sum)));
    assert_same(&Vec::from_iter(a.to_triplets_async().await?.iter()), &expected);
    Ok(())
}

async fn products_match_the_host_in_each_type(gpu: &Gpu) -> Result<()> {
    for host in [uneven::<f32>()?, even(20)?] {
        let (a, rec) = (Csr::new(gpu, &host)?, &mut gpu.record());
        check_product(gpu, &a, &host, "f32").await?;
        let (x, y) = (numbers(1, 3 * host.columns()), numbers::<f32>(2, 3 * host.rows()));
        let mut block = gpu.upload(&y)?;
        a.multiply_add_block(rec, 3, 2.0, &gpu.upload(&x)?, -1.0, &mut block)?;
        let products = Vec::from_iter(x.chunks(host.columns()).flat_map(|x| product(&host, x)));
        assert_close(&fetch(rec, &block).await?, &zipped(&products, &y, |ax, y| 2.0 * ax - y), 1e-5, "a block");
    }
    let small = &with_bindings(gpu, 1 << 12)?;
    check_product(small, &Csr::<f32>::new(small, &even(20)?)?, &even(20)?, "in sections").await?;
    check_product(gpu, &Csr::new(gpu, &even::<f32>(20)?)?.rounded::<f64>()?, &even(20)?, "f64").await?;
    check_product(gpu, &Csr::<Complex<f32>>::new(gpu, &uneven()?)?, &uneven()?, "complex").await
}

async fn every_format_gives_the_same_product(gpu: &Gpu) -> Result<()> {
    for (host, formats) in [(even::<f32>(20)?, Format::ALL), (uneven()?, &[Format::Coo, Format::Hyb, Format::Sell])] {
        let a = Csr::new(gpu, &host)?;
        for &format in formats {
            check_product(gpu, &Matrix::new_async(&a, format).await?, &host, format.name()).await?;
        }
    }
    let (host, mut rec) = (even::<f32>(20)?, gpu.record());
    let a = Csr::new(gpu, &host)?;
    let zeros = a.with_values(&gpu.zeros::<f32>(a.entries())?)?;
    let mut halves = zeros.into_format_async(Storage::new(Format::Ell).values(Precision::F16)).await?;
    halves.update(&mut rec, &a)?;
    rec.submit()?;
    check_product(gpu, &halves, &host, "new values in f16").await
}

async fn a_large_matrix_chooses_its_format(gpu: &Gpu) -> Result<()> {
    let host = even::<f32>(170)?;
    let a = Csr::new(gpu, &host)?.into_format_async(Format::Auto).await?;
    assert_eq!(a.format(), Format::Dia);
    check_product(gpu, &a, &host, "auto").await
}

async fn transposes_multiply_and_are_built(gpu: &Gpu) -> Result<()> {
    let host = uneven::<f32>()?;
    check_entries(&Csr::new(gpu, &host)?.transpose_async().await?, &transposed(&host)?).await?;

    let host = uneven::<Complex<f32>>()?;
    let adjoint =
        Triplets::from_entries(200, 300, host.iter().map(|(row, column, value)| (column, row, value.conj())))?;
    let (a, x, mut y, rec) = (Csr::new(gpu, &host)?, numbers(1, 300), gpu.zeros(200)?, &mut gpu.record());
    check_product(gpu, &a.adjoint_async().await?, &adjoint, "the adjoint").await?;
    a.transpose_multiply_add(rec, 1.0.into(), &gpu.upload(&x)?, 0.0.into(), &mut y)?;
    assert_close(&fetch(rec, &y).await?, &product(&transposed(&host)?, &x), 1e-5, "transposed");
    a.adjoint_multiply_add(rec, 1.0.into(), &gpu.upload(&x)?, 0.0.into(), &mut y)?;
    assert_close(&fetch(rec, &y).await?, &product(&adjoint, &x), 1e-5, "conjugated");
    Ok(())
}

async fn matrices_are_built_from_device_arrays(gpu: &Gpu) -> Result<()> {
    let host = uneven::<f32>()?;
    let mut entries = Vec::from_iter(host.iter().map(|(row, column, value)| (row as u32, column as u32, value)));
    let (rows, columns) =
        (gpu.upload(&mapped(&entries, |entry| entry.0))?, gpu.upload(&mapped(&entries, |entry| entry.1))?);
    let (assembly, mut rec) = (Assembly::new_async(300, 200, &rows, &columns).await?, gpu.record());
    let mut a = assembly.matrix(&gpu.zeros(entries.len())?)?;
    assembly.update(&mut rec, &gpu.upload(&mapped(&entries, |entry| entry.2))?, &mut a)?;
    rec.submit()?;
    check_entries(&a, &host).await?;
    check_entries(&Csr::from_arrays_async(200, a.offsets(), a.column_indices(), a.values()).await?, &host).await?;

    entries.sort_by_key(|entry| entry.0);
    let offsets = gpu.upload(&mapped(&indices(301), |row| entries.partition_point(|entry| entry.0 < row) as u32))?;
    let (unsorted, values) =
        (gpu.upload(&mapped(&entries, |entry| entry.1))?, gpu.upload(&mapped(&entries, |entry| entry.2))?);
    check_entries(&Csr::from_arrays_async(200, &offsets, &unsorted, &values).await?, &host).await?;

    let identity = Triplets::from_entries(70, 70, (0..70).map(|row| (row, row, 1.0)))?;
    check_entries(&Csr::identity_async(gpu, 70).await?, &identity).await
}

async fn bad_arrays_and_values_are_named(gpu: &Gpu) -> Result<()> {
    let (offsets, columns, values) = (gpu.upload(&[0, 1, 2])?, gpu.upload(&[0, 5])?, gpu.upload(&[1.0f32, 1e6])?);
    let outside = Csr::from_arrays_async(2, &offsets, &columns, &values).await.unwrap_err();
    assert!(outside.to_string().contains("entry 1 has column 5"), "{outside}");
    let a = Csr::from_arrays_async(6, &offsets, &columns, &values).await?;
    assert!(matches!(a.inverse_diagonal_async().await, Err(Error::ZeroDiagonal { row: 1, .. })));
    let too_large = Matrix::new_async(&a, Storage::new(Format::Csr).values(Precision::F16)).await.unwrap_err();
    assert!(too_large.to_string().contains("entry (1, 5)"), "{too_large}");
    Ok(())
}

async fn values_are_edited_and_read_in_place(gpu: &Gpu) -> Result<()> {
    let (host, factors, rec) = (even::<f32>(6)?, numbers::<f32>(1, 36), &mut gpu.record());
    let (mut a, mut line, mut dense) = (Csr::new(gpu, &host)?, gpu.zeros(36)?, [[0.0; 36]; 36]);
    a.scale(rec, Region::StrictlyLower, 2.0)?;
    a.shift(rec, Region::Diagonal, 3.0)?;
    a.scale_rows(rec, &gpu.upload(&factors)?)?;
    a.scale_columns(rec, &gpu.upload(&factors)?)?;
    for (row, column, value) in host.iter() {
        let edited = if row == column { value + 3.0 } else { value * if row > column { 2.0 } else { 1.0 } };
        dense[row][column] = edited * factors[row] * factors[column];
    }
    a.row(rec, 14, &mut line)?;
    assert_close(&fetch(rec, &line).await?, &dense[14], 1e-6, "a row");
    a.column(rec, 14, &mut line)?;
    assert_close(&fetch(rec, &line).await?, &dense.map(|row| row[14]), 1e-6, "a column");
    let diagonal = Vec::from_iter((0..36).map(|row| dense[row][row]));
    a.diagonal(rec, &mut line)?;
    assert_close(&fetch(rec, &line).await?, &diagonal, 1e-6, "the diagonal");
    a.add(2.0, 1.0, &a)?.diagonal(rec, &mut line)?;
    assert_close(&fetch(rec, &line).await?, &mapped(&diagonal, |entry| 3.0 * entry), 1e-6, "a sum of one pattern");
    let inverse = a.inverse_diagonal_async().await?.read()?.await?;
    assert_close(&zipped(&inverse, &diagonal, |inverse, entry| inverse * entry), &[1.0; 36], 1e-5, "its inverse");
    Ok(())
}

async fn orderings_run_on_the_host(_: &Gpu) -> Result<()> {
    let path = mapped(&stable_order(&words(1, 500)), |vertex| vertex as usize);
    let links = path.windows(2).flat_map(|link| [(link[0], link[1], 1.0), (link[1], link[0], 1.0)]);
    let shuffled = Triplets::<f32>::from_entries(500, 500, links)?;
    let order = ordering::reverse_cuthill_mckee(&shuffled)?;
    assert_eq!(ordering::bandwidths(&ordering::permute(&shuffled, &order, &order)?), (1, 1));
    assert_eq!(ordering::components(&shuffled)?, [0; 500]);
    let swapped = Triplets::from_entries(2, 2, [(0, 1, 1.0f32), (1, 0, 1.0)])?;
    assert_eq!(ordering::Matching::new(&swapped)?.rows, [1, 0]);
    Ok(())
}
