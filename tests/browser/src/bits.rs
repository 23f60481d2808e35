//! Bit matrices, against rows of `bool`.

use lanework::bits::{BitMatrix, EchelonBatch, HostBitMatrix, Product, Semiring, Triangle};
use lanework::primitives::Random;
use lanework::{Gpu, Recorder, Result};

use crate::support::{assert_likely, assert_same, below, fetch, mapped, tests, zipped};

tests![
    products_match_the_definition,
    matrices_are_rearranged,
    entries_are_combined,
    powers_and_closures_follow_paths,
    a_batch_is_reduced_to_echelon_form,
    products_take_triangles_rows_and_batches
];

type Rows = Vec<Vec<bool>>;

fn built(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> bool) -> Rows {
    (0..rows).map(|row| (0..columns).map(|column| entry(row, column)).collect()).collect()
}

/// About one entry in `rarity` is set.
fn drawn(seed: u64, rows: usize, columns: usize, rarity: u32) -> Rows {
    let draws = below(rarity, seed, rows * columns);
    built(rows, columns, |row, column| draws[row * columns + column] == 0)
}

fn turned(a: &Rows) -> Rows {
    built(a[0].len(), a.len(), |row, column| a[column][row])
}

fn times(semiring: Semiring, a: &Rows, b: &Rows) -> Rows {
    let add = |sum: bool, term: bool| if semiring == Semiring::Gf2 { sum ^ term } else { sum | term };
    let mix = |row: &Vec<bool>| {
        let chosen = row.iter().zip(b).filter(|(is_set, _)| **is_set);
        chosen.fold(vec![false; b[0].len()], |sum, (_, other)| zipped(&sum, other, add))
    };
    a.iter().map(mix).collect()
}

fn upload(gpu: &Gpu, rows: &Rows) -> Result<BitMatrix> {
    BitMatrix::new(gpu, &HostBitMatrix::from_fn(rows.len(), rows[0].len(), |row, column| rows[row][column])?)
}

async fn download(rec: &mut Recorder<'_>, matrix: &BitMatrix) -> Result<Rows> {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    let mut words = rec.gpu().zeros(rows * columns.div_ceil(32))?;
    matrix.copy_to_words(rec, &mut words)?;
    let host = HostBitMatrix::from_words(rows, columns, &fetch(rec, &words).await?)?;
    Ok(built(rows, columns, |row, column| host.get(row, column) == Some(true)))
}

async fn products_match_the_definition(gpu: &Gpu) -> Result<()> {
    for (semiring, rarity) in [(Semiring::Gf2, 2), (Semiring::Boolean, 15)] {
        let (a, b, rec) = (drawn(1, 70, 200, rarity), drawn(2, 200, 131, rarity), &mut gpu.record());
        let (product, expected) = (Product::new(semiring), times(semiring, &a, &b));
        for (product, a, b) in [
            (product.clone(), &a, &b),
            (product.clone().cubic(), &a, &b),
            (product.clone().four_russians(4), &a, &b),
            (product.clone().four_russians(Product::largest_k(gpu)), &a, &b),
            (product.transpose_a(true).transpose_b(true).cubic(), &turned(&a), &turned(&b)),
        ] {
            let mut c = upload(gpu, &drawn(3, 70, 131, 2))?;
            product.multiply(rec, &upload(gpu, a)?, &upload(gpu, b)?, &mut c)?;
            assert!(download(rec, &c).await? == expected, "{product:?}");
        }
    }
    Ok(())
}

async fn matrices_are_rearranged(gpu: &Gpu) -> Result<()> {
    let (host, small, list, rec) = (drawn(1, 40, 150, 2), drawn(2, 3, 5, 2), below(40, 3, 50), &mut gpu.record());
    let (a, b, listed) = (upload(gpu, &host)?, upload(gpu, &small)?, gpu.upload(&list)?);
    let mut patched = a.copy(rec)?;
    patched.set_submatrix(rec, 37, 145, &b)?;
    for (matrix, expected) in [
        (a.transpose(rec)?, turned(&host)),
        (a.submatrix(rec, 3..30, 31..140)?, built(27, 109, |i, j| host[i + 3][j + 31])),
        (patched, built(40, 150, |i, j| if i >= 37 && j >= 145 { small[i - 37][j - 145] } else { host[i][j] })),
        (a.triangle(rec, Triangle::Upper)?, built(40, 150, |i, j| i <= j && host[i][j])),
        (BitMatrix::stack(rec, &[&a, &a])?, built(80, 150, |i, j| host[i % 40][j])),
        (BitMatrix::concatenate(rec, &[&a, &a])?, built(40, 300, |i, j| host[i][j % 150])),
        (a.select_rows(rec, &listed)?, built(50, 150, |i, j| host[list[i] as usize][j])),
        (a.select_columns(rec, &listed)?, built(40, 50, |i, j| host[i][list[j] as usize])),
        (a.kronecker(rec, &b)?, built(120, 750, |i, j| host[i / 3][j / 5] && small[i % 3][j % 5])),
        (BitMatrix::identity(rec, 33)?, built(33, 33, |i, j| i == j)),
        (BitMatrix::from_words(rec, 2, 3, &gpu.upload(&[0b011, 0b110])?)?, built(2, 3, |i, j| j == i || j == i + 1)),
    ] {
        assert_same(&download(rec, &matrix).await?, &expected);
    }
    Ok(())
}

async fn entries_are_combined(gpu: &Gpu) -> Result<()> {
    let ([a, b, c, d], rec) = ([1, 2, 3, 4].map(|seed| drawn(seed, 40, 150, 2)), &mut gpu.record());
    let mut matrix = upload(gpu, &a)?;
    matrix.and(rec, &upload(gpu, &b)?)?;
    matrix.or(rec, &upload(gpu, &c)?)?;
    matrix.xor(rec, &upload(gpu, &d)?)?;
    matrix.complement(rec)?;
    assert_same(&download(rec, &matrix).await?, &built(40, 150, |i, j| (a[i][j] && b[i][j] || c[i][j]) == d[i][j]));

    let random = BitMatrix::random(rec, 100, 200, 0.375, &mut Random::new(1))?;
    let ones = download(rec, &random).await?.concat().into_iter().filter(|&is_set| is_set).count();
    assert_likely(ones as f64, 20_000.0 * 0.375, 20_000.0 * 0.375 * 0.625);
    Ok(())
}

async fn powers_and_closures_follow_paths(gpu: &Gpu) -> Result<()> {
    let (host, rec) = (drawn(1, 140, 140, 120), &mut gpu.record());
    let (graph, mut paths) = (upload(gpu, &host)?, host.clone());
    let cube = graph.power(rec, Semiring::Gf2, 3)?;
    assert_same(&download(rec, &cube).await?, &times(Semiring::Gf2, &times(Semiring::Gf2, &host, &host), &host));

    // Warshall's algorithm.
    for via in 0..140 {
        let onward = paths[via].clone();
        paths.iter_mut().filter(|row| row[via]).for_each(|row| *row = zipped(row, &onward, |a, b| a | b));
    }
    let (closure, reflexive) = (graph.closure(rec)?, graph.reflexive_closure(rec)?);
    assert_same(&download(rec, &closure).await?, &paths);
    assert_same(&download(rec, &reflexive).await?, &built(140, 140, |i, j| i == j || paths[i][j]));
    Ok(())
}

/// The reduced echelon form for pivots that are sought in this order of the columns, and the rank.
fn reduced(mut rows: Rows, order: impl Iterator<Item = usize>) -> (Rows, u32) {
    let mut rank = 0;
    for column in order {
        let Some(found) = (rank..rows.len()).find(|&row| rows[row][column]) else { continue };
        let pivot = rows.remove(found);
        rows.iter_mut().filter(|row| row[column]).for_each(|row| *row = zipped(row, &pivot, |a, b| a ^ b));
        rows.insert(rank, pivot);
        rank += 1;
    }
    (rows, rank as u32)
}

async fn a_batch_is_reduced_to_echelon_form(gpu: &Gpu) -> Result<()> {
    let (hosts, rec) = ([drawn(1, 20, 150, 2), drawn(2, 20, 150, 120)], &mut gpu.record());
    let mut batch = EchelonBatch::new(gpu, 2, 20, 150)?;
    batch.reduce(rec, &upload(gpu, &hosts.concat())?)?;
    let (forms, ranks): (Vec<_>, Vec<_>) = hosts.iter().map(|host| reduced(host.clone(), 0..150)).unzip();
    assert_same(&download(rec, batch.matrices()).await?, &forms.concat());
    assert_eq!(fetch(rec, batch.ranks()).await?, ranks);

    let orders = Vec::from_iter((0..150).chain((0..150).rev()));
    batch.reduce_in_orders(rec, &upload(gpu, &hosts[0])?, &gpu.upload(&mapped(&orders, |column| column as u32))?)?;
    let forms = Vec::from_iter(orders.chunks(150).flat_map(|order| reduced(hosts[0].clone(), order.iter().copied()).0));
    assert_same(&download(rec, batch.matrices()).await?, &forms);
    Ok(())
}

async fn products_take_triangles_rows_and_batches(gpu: &Gpu) -> Result<()> {
    let ([a, b, c], rec) = ([1, 2, 3].map(|seed| drawn(seed, 90, 90, 2)), &mut gpu.record());
    let (product, upper) = (Product::new(Semiring::Gf2).cubic(), |m: &Rows| built(90, 90, |i, j| i <= j && m[i][j]));
    let mut sum = upload(gpu, &c)?;
    product.clone().upper_a(true).upper_b(true).rows(10..50).multiply_add(
        rec,
        &upload(gpu, &a)?,
        &upload(gpu, &b)?,
        &mut sum,
    )?;
    let added = times(Semiring::Gf2, &upper(&a), &upper(&b));
    assert_same(&download(rec, &sum).await?, &built(90, 90, |i, j| c[i][j] ^ ((10..50).contains(&i) && added[i][j])));

    let (left, right) = (upload(gpu, &[&a[..], &b].concat())?, upload(gpu, &[&b[..], &c].concat())?);
    let mut both = BitMatrix::zeros(gpu, 180, 90)?;
    product.batch(2).multiply(rec, &left, &right, &mut both)?;
    assert_same(&download(rec, &both).await?, &[times(Semiring::Gf2, &a, &b), times(Semiring::Gf2, &b, &c)].concat());
    Ok(())
}
