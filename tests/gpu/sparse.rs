use lanework::io::Triplets;
use lanework::sparse::{Csr, Stencil};
use lanework::{Complex, Error, Gpu, Limit, Operator, Scalar};
use proptest::prelude::*;

use crate::support::{Random, assert_close, assert_same, epsilon, gpu, host_product, matrix_case, open, seeded};

fn product<T: Scalar>(gpu: &Gpu, matrix: &Triplets<T>, x: &[T]) -> Vec<T> {
    let (a, x) = (Csr::new(gpu, matrix).unwrap(), gpu.upload(x).unwrap());
    let mut y = gpu.upload(&vec![T::from_parts(f64::NAN, 0.0); a.rows()]).unwrap();
    let mut rec = gpu.record();
    a.apply(&mut rec, x.view(), y.view_mut()).unwrap();
    rec.submit().unwrap();
    y.to_vec().unwrap()
}

/// Rows of the given lengths, in shuffled order within each.
fn with_row_lengths<T: Scalar>(random: &mut Random, lengths: &[usize]) -> Triplets<T> {
    let columns = lengths.iter().max().unwrap_or(&0) + 7;
    let mut matrix = Triplets::new(lengths.len(), columns).unwrap();
    for (row, &length) in lengths.iter().enumerate() {
        let first = random.below(columns);
        (0..length).for_each(|k| matrix.push(row, (first + k) % columns, random.scalar()).unwrap());
    }
    matrix
}

fn check<T: Scalar>(gpu: &Gpu, seed: u64, lengths: &[usize]) {
    let mut random = Random(seed);
    let matrix = with_row_lengths::<T>(&mut random, lengths);
    let (x, y) = (random.scalars::<T>(matrix.columns() + 1), random.scalars::<T>(matrix.rows() + 1));
    let (alpha, beta) = (random.scalar::<T>(), random.scalar::<T>());
    let exact = host_product(&matrix, &x[1..]);
    let tolerances = || lengths.iter().map(|&length| 16.0 * epsilon::<T>() * (length + 1) as f64);
    assert_close(&product(gpu, &matrix, &x[1..]), exact.iter().copied().zip(tolerances()), "A x");

    let (a, x_array, mut y_array) = (Csr::new(gpu, &matrix).unwrap(), gpu.upload(&x).unwrap(), gpu.upload(&y).unwrap());
    let mut rec = gpu.record();
    a.multiply_add(&mut rec, alpha, x_array.slice(1..).unwrap(), beta, y_array.slice_mut(1..).unwrap()).unwrap();
    rec.submit().unwrap();
    let combined =
        exact.iter().zip(&y[1..]).map(|(ax, y)| alpha.to_complex() * ax + beta.to_complex() * y.to_complex());
    let untouched = [(y[0].to_complex(), 0.0)];
    assert_close(
        &y_array.to_vec().unwrap(),
        untouched.into_iter().chain(combined.zip(tolerances())),
        "alpha A x + beta y",
    );
}

#[test]
fn even_rows_of_every_length_are_right() {
    for length in [0, 1, 7, 9, 27, 33, 100, 200, 2048, 2049] {
        check::<f32>(gpu(), length as u64, &vec![length; 300_000 / (length + 100)]);
    }
    check::<f32>(gpu(), 0, &[]);
}

#[test]
fn very_uneven_rows_are_right_in_every_type() {
    let lengths =
        [&[0; 5000][..], &[40_000, 1, 0, 3000, 2], &[3; 700], &[1023, 1024, 511, 512, 15, 16, 17], &[0; 2000]].concat();
    for lengths in [&lengths[..], &[5; 1000], &[27; 300]] {
        check::<f32>(gpu(), 1, lengths);
        check::<f64>(gpu(), 2, lengths);
        check::<Complex<f32>>(gpu(), 3, lengths);
        check::<Complex<f64>>(gpu(), 4, lengths);
    }
}

#[test]
fn a_row_may_end_anywhere_around_a_tile() {
    for length in (505..518).chain(1017..1030) {
        check::<f32>(gpu(), length as u64, &[&[length][..], &[1; 100], &[length]].concat());
    }
}

#[test]
fn a_row_of_millions_of_entries_is_summed_whole() {
    let len = 3_000_000;
    let matrix =
        Triplets::from_csr(len, &[0, len as u32], &(0..len as u32).collect::<Vec<_>>(), &vec![1.0f32; len]).unwrap();
    assert_eq!(product(gpu(), &matrix, &vec![1.0; len]), [len as f32]);
}

#[test]
fn products_work_on_a_folded_grid() {
    let narrow = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 4));
    check::<f32>(&narrow, 1, &[3; 9000]);
    check::<f32>(&narrow, 2, &[&[3; 3000][..], &[20_000]].concat());
}

#[test]
fn a_product_has_the_same_bits_on_every_run() {
    let mut random = Random(5);
    let lengths: Vec<_> = (1..3000).map(|rank| 50_000 / rank).collect();
    let matrix = with_row_lengths::<f32>(&mut random, &lengths);
    let x = random.scalars(matrix.columns());
    let first = product(gpu(), &matrix, &x);
    (0..3).for_each(|round| assert_same(&product(gpu(), &matrix, &x), &first, round));
}

#[test]
fn the_operator_cases_hold() {
    let duplicates = matrix_case("op01_duplicates");
    assert_eq!(Csr::new(gpu(), &duplicates).unwrap().entries(), 3);
    assert_eq!(product(gpu(), &duplicates, &[1.0, 2.0]), [3.0, 6.0]);
    assert_eq!(product(gpu(), &matrix_case("op02_unsorted"), &[1.0, 2.0, 3.0]), [2.0, 4.0, 10.0]);
    assert_eq!(product(gpu(), &matrix_case("op03_empty_rows"), &[1.0, 2.0, 3.0, 4.0]), [0.0, 6.0, 0.0, -9.0, 0.0]);
    assert_eq!(product(gpu(), &matrix_case("op04_padding"), &[f64::INFINITY, 1.0, 1.0])[1..], [2.0, 3.0]);
    assert_eq!(product(gpu(), &matrix_case("sv10_star"), &[1.0; 601]), [1.0; 601]);
}

#[test]
fn stencils_join_each_point_to_its_neighbours() {
    for (stencil, axes, reach, diagonal) in
        [(Stencil::Poisson2d, 2, 1, 4.0), (Stencil::Poisson3d, 3, 1, 6.0), (Stencil::Box27, 3, 3, 26.0)]
    {
        for side in 0..5usize {
            let points = side.pow(axes);
            let mut expected = Vec::new();
            for (row, column) in (0..points * points).map(|index| (index / points, index % points)) {
                let gaps = [0, 1, 2].map(|axis| (row / side.pow(axis) % side).abs_diff(column / side.pow(axis) % side));
                if gaps.iter().all(|&gap| gap <= 1) && gaps.iter().sum::<usize>() <= reach {
                    expected.push((row, column, if row == column { diagonal } else { -1.0 }));
                }
            }
            assert_eq!(stencil.triplets::<f64>(side).unwrap().iter().collect::<Vec<_>>(), expected);
            assert_eq!(stencil.entries(side), expected.len() as u64);
        }
        assert!(matches!(stencil.triplets::<f64>(usize::MAX), Err(Error::Limit { .. })));
    }
}

#[test]
fn misfits_are_errors() {
    let a = Csr::<f32>::new(gpu(), &Triplets::new(2, 3).unwrap()).unwrap();
    let (x, mut y) = (gpu().zeros(2).unwrap(), gpu().zeros(2).unwrap());
    let error = a.apply(&mut gpu().record(), x.view(), y.view_mut()).unwrap_err();
    insta::assert_snapshot!(error, @"the vector x has length 2, but 3 is needed");
    assert!(matches!(Csr::<f32>::new(gpu(), &Triplets::new(4_000_000_000, 1).unwrap()), Err(Error::Limit { .. })));
    for (offsets, columns) in [(&[1u32, 1][..], 0), (&[0, 2], 0), (&[0, 5, 1], 0), (&[], 0), (&[0, 1], 3)] {
        assert!(Triplets::from_csr(3, offsets, &[columns], &[1.0f32]).is_err(), "{offsets:?}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn products_agree_with_the_host(
        seed: u64,
        lengths in prop::collection::vec(prop_oneof![4 => Just(0), 30 => 0..12usize, 3 => 0..200usize, 1 => 0..5000usize], 0..300),
    ) {
        check::<f64>(gpu(), seed, &lengths);
    }
}
