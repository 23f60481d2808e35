//! Products of two sparse matrices.

use lanework::io::Triplets;
use lanework::sparse::{Csr, Stencil};
use lanework::{Complex, Error, Gpu, Limit, Scalar, internals};
use proptest::prelude::*;

use super::{assert_matrix, entries_of, scattered, summed, triplets, upload, whole};
use crate::support::{Random, gpu, open, seeded};

fn check<T: Scalar>(gpu: &Gpu, a: &Triplets<T>, b: &Triplets<T>) {
    let (left, right) = (entries_of(a), entries_of(b));
    let terms = left.iter().flat_map(|(&(row, k), &factor)| {
        right.range((k, 0)..(k + 1, 0)).map(move |(&(_, column), &value)| ((row, column), factor * value))
    });
    let product = Csr::new(gpu, a).unwrap().multiply(&Csr::new(gpu, b).unwrap()).unwrap();
    assert_matrix(&product, (a.rows(), b.columns()), &summed(terms), format_args!("{product:?}"));
}

/// Rows with every length up to `size`, in a shuffled order.
fn staircase<T: Scalar>(random: &mut Random, size: usize) -> Triplets<T> {
    let places: Vec<_> = (0..size).flat_map(|row| (0..row * 37 % size).map(move |k| (row, (row + k) % size))).collect();
    triplets((size, size), places.into_iter().map(|place| (place, whole(random))))
}

#[test]
fn stencils_square_in_real_and_complex_arithmetic() {
    let (real, complex) = (Stencil::Poisson3d.triplets::<f64>(7).unwrap(), scattered(&mut Random(1), (90, 90), 100));
    let wide = Stencil::Box27.triplets::<f32>(5).unwrap();
    check(gpu(), &real, &real);
    check(gpu(), &wide, &wide);
    check::<Complex<f32>>(gpu(), &complex, &complex);
}

#[test]
fn rows_of_every_length_mix_in_one_product() {
    let random = &mut Random(2);
    check::<f32>(gpu(), &staircase(random, 150), &scattered(random, (150, 170), 3000));
}

#[test]
fn a_row_of_the_product_may_be_very_long() {
    let long = triplets((2, 70_000), (0..70_000).flat_map(|k| [((0, k), 1.0f32), ((1, k / 2 * 2), 2.0)]));
    check(gpu(), &triplets((3, 2), [((0, 0), 2.0), ((0, 1), -1.0), ((2, 1), 3.0)]), &long);
    check(gpu(), &long, &triplets((70_000, 1), (0..70_000).map(|k| ((k, 0), 1.0))));
}

/// Rows of A with 300 entries are too many for any merger.
fn heavy_factors<T: Scalar>(random: &mut Random, width: usize) -> [Triplets<T>; 2] {
    // Rows 0 and 2 reach only B's rows of one entry, and row 4 only its empty ones.
    let first_way = |row: usize| [0, 300, 10, 250, 700][row];
    let a: Vec<_> = (0..5).flat_map(|row| (0..300).map(move |k| (row, first_way(row) + k))).collect();
    let length = |row: usize| if row < 310 { 1 } else { [0, 3, 9, 70][row % 4] + 1500 * usize::from(row == 400) };
    let b: Vec<_> = (0..700).flat_map(|row| (0..length(row)).map(move |k| (row, (row + k * k) % width))).collect();
    [((5, 1000), a), ((1000, width), b)]
        .map(|(shape, places)| triplets(shape, places.into_iter().map(|place| (place, whole(random)))))
}

#[test]
fn heavy_rows_are_marked_or_sorted_by_their_density() {
    let random = &mut Random(4);
    for width in [1, 33, 513, 5000, 400_000] {
        let [a, b] = heavy_factors::<f32>(random, width);
        check(gpu(), &a, &b);
    }
    let [a, b] = heavy_factors::<Complex<f64>>(random, 2000);
    check(gpu(), &a, &b);
    // The most entries that a marked row of A may have.
    let (row, b) = (triplets((1, 8192), (0..8192).map(|k| ((0, k), 1.0f32))), scattered(random, (8192, 600), 50_000));
    check(gpu(), &row, &b);
}

/// Rows of B from empty to full make heavy rows with light ones between them, and ways that fill a whole piece.
#[test]
fn rows_that_add_a_long_row_are_marked_in_one_batch_or_several() {
    let (random, lengths) = (&mut Random(5), [0, 1, 63, 64, 300, 512, 1024, 1025, 1300, 2, 5, 1299]);
    let places = (0..).zip(lengths).flat_map(|(row, len)| (0..len).map(move |k| (row, (k * 7 + row) % 1300)));
    let b = triplets::<f32>((lengths.len(), 1300), places.map(|place| (place, whole(random))));
    let (a, gpu) = (scattered(random, (40, lengths.len()), 130), open(Gpu::builder()));
    check(&gpu, &a, &b);
    internals::retune(&gpu, &[("MARK_BATCH_WORDS", 300)]);
    check(&gpu, &a, &b);
}

#[test]
fn heavy_rows_go_in_batches_that_fit_a_binding_and_the_result_may_be_larger() {
    let small = open(Gpu::builder().limit(Limit::BindingBytes, 1 << 16));
    let random = &mut Random(3);
    check::<f32>(&small, &scattered(random, (30, 200), 9000), &scattered(random, (200, 40), 3000));
    let [a, b] = heavy_factors::<f32>(random, 200_000);
    check(&small, &a, &b);
    let ones = |shape: (usize, usize)| triplets(shape, (0..160).map(|at| ((at % shape.0, at % shape.1), 1.0f32)));
    let (column, row) = (ones((160, 1)), ones((1, 160)));
    if small.capabilities().storage_bindings > 8 {
        return check(&small, &column, &row);
    }
    // Eight bindings leave none for a second segment of the result.
    let product = Csr::new(&small, &column).unwrap().multiply(&Csr::new(&small, &row).unwrap());
    assert!(matches!(product, Err(Error::Limit { limit: 8, .. })));
}

#[test]
fn integers_multiply_and_shapes_must_match() {
    let pattern = upload(&triplets((2, 2), [(0, 0), (0, 1), (1, 0)].map(|place| (place, 1.0f32))));
    let fibonacci = pattern.with_values(&gpu().upload(&[1i32; 3]).unwrap()).unwrap();
    assert_eq!(fibonacci.multiply(&fibonacci).unwrap().values().to_vec().unwrap(), [2, 1, 1, 1]);
    assert!(matches!(fibonacci.multiply(&Csr::identity(gpu(), 3).unwrap()), Err(Error::Shape { .. })));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn products_agree_with_the_host(
        seed: u64,
        sizes in [prop_oneof![1 => 0..3usize, 4 => 0..300usize], prop_oneof![1 => 0..3usize, 4 => 0..99usize], prop_oneof![1 => 0..3usize, 4 => 0..300usize]],
        counts in [prop_oneof![0..3usize, 0..3000usize, 0..3000usize], prop_oneof![0..3usize, 0..900usize, 0..900usize]],
    ) {
        let random = &mut Random(seed);
        check::<f32>(gpu(), &scattered(random, (sizes[0], sizes[1]), counts[0]), &scattered(random, (sizes[1], sizes[2]), counts[1]));
    }
}
