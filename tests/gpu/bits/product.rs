use lanework::bits::{BitMatrix, Product, Semiring};
use lanework::{Error, Gpu, Limit, Tier, internals};
use proptest::prelude::*;

use super::{Plain, assert_matrix, recorded_on};
use crate::launch_log::LAUNCHES;
use crate::support::{Random, gpu, narrow_gpu, open, seeded, through_cuda};

const SEMIRINGS: [Semiring; 2] = [Semiring::Gf2, Semiring::Boolean];

/// Operands whose Boolean product is about half full.
fn operands(random: &mut Random, semiring: Semiring, [rows, inner, columns]: [usize; 3]) -> (Plain, Plain) {
    let rarity = if semiring == Semiring::Gf2 { 2 } else { inner.isqrt() + 1 };
    (Plain::random(random, rows, inner, rarity), Plain::random(random, inner, columns, rarity))
}

/// C starts as ones, which a product must replace.
#[track_caller]
fn check(gpu: &Gpu, product: &Product, (a, b): (&Plain, &Plain), expected: &Plain) {
    let mut c = expected.map(|_, _, _| true).upload_to(gpu);
    let mut rec = gpu.record();
    product.multiply(&mut rec, &a.upload_to(gpu), &b.upload_to(gpu), &mut c).unwrap();
    let is_empty = a.rows.is_empty() || a.columns == 0 || b.columns == 0;
    through_cuda(gpu, !is_empty && format!("{product:?}").contains("Automatic"), || rec.submit().unwrap());
    assert_matrix(&c, expected, format_args!("{product:?} with inner size {}", a.columns));
}

fn methods(semiring: Semiring) -> [Product; 4] {
    let plain = || Product::new(semiring);
    [plain(), plain().cubic(), plain().four_russians(5), plain().four_russians(8)]
}

#[test]
fn one_and_one_is_one_for_booleans_and_zero_over_gf2() {
    let (a, b) = (Plain::parse(&["11"]), Plain::parse(&["1", "1"]));
    for (semiring, sum) in [(Semiring::Boolean, "1"), (Semiring::Gf2, "0")] {
        methods(semiring).iter().for_each(|product| check(gpu(), product, (&a, &b), &Plain::parse(&[sum])));
    }
}

#[test]
fn an_empty_inner_dimension_gives_zeros() {
    for [rows, inner, columns] in [[2, 0, 3], [0, 4, 3], [2, 4, 0]] {
        let (a, b) = operands(&mut Random(1), Semiring::Gf2, [rows, inner, columns]);
        let zeros = Plain::new(rows, columns, |_, _| false);
        methods(Semiring::Gf2).iter().for_each(|product| check(gpu(), product, (&a, &b), &zeros));
    }
}

/// Unless k divides 32, some groups of k bits straddle two words. A single one in each row of A shows any slip.
#[test]
fn every_k_reads_each_bit_of_a_including_groups_that_straddle_words() {
    let b = Plain::random(&mut Random(2), 229, 70, 2);
    for semiring in SEMIRINGS {
        let (dense, other) = operands(&mut Random(3), semiring, [40, 229, 70]);
        for k in 1..=8 {
            let product = Product::new(semiring).four_russians(k);
            check(gpu(), &product, (&Plain::identity(229), &b), &b);
            check(gpu(), &product, (&dense, &other), &dense.times(semiring, &other));
        }
    }
}

#[test]
fn k_is_lowered_to_what_the_device_has_room_for() {
    let small = open(Gpu::builder().tier(Tier::Baseline));
    assert_eq!(Product::largest_k(&small), 7);
    let (a, b) = operands(&mut Random(4), Semiring::Gf2, [30, 100, 40]);
    check(&small, &Product::new(Semiring::Gf2).four_russians(8), (&a, &b), &a.times(Semiring::Gf2, &b));
}

#[test]
fn shapes_around_the_tiles_and_slices_match_the_host() {
    let shapes = [[511, 40, 513], [513, 130, 511], [2049, 33, 130], [9, 5000, 33], [1, 3000, 700], [300, 700, 1]];
    for (shape, semiring) in shapes.into_iter().zip(SEMIRINGS.into_iter().cycle()) {
        let (a, b) = operands(&mut Random(5), semiring, shape);
        let expected = a.times(semiring, &b);
        methods(semiring).iter().for_each(|product| check(gpu(), product, (&a, &b), &expected));
    }
}

#[test]
fn many_packed_vectors_times_a_thin_matrix_take_one_call() {
    for vectors in [1, 1000] {
        let (a, b) = operands(&mut Random(6), Semiring::Gf2, [vectors, 256, 8]);
        check(gpu(), &Product::new(Semiring::Gf2), (&a, &b), &a.times(Semiring::Gf2, &b));
    }
}

/// With k = 1 a pass takes 16,384 columns of A at most, so the diagonals cross from one pass to the next.
#[test]
fn a_long_inner_dimension_takes_several_passes() {
    let (a, b) = operands(&mut Random(7), Semiring::Gf2, [3, 33_000, 5]);
    let product = Product::new(Semiring::Gf2).four_russians(1);
    check(gpu(), &product, (&a, &b), &a.times(Semiring::Gf2, &b));
    let upper = a.map(|row, column, entry| entry && column >= row).times(Semiring::Gf2, &b);
    check(gpu(), &product.transpose_a(true).transpose_b(true).upper_a(true), (&a.transpose(), &b.transpose()), &upper);
}

/// The host's product would be slow at this size, so the same operands are masked first and multiplied whole.
#[test]
fn triangles_of_many_tiles_and_passes_equal_the_masked_product() {
    use lanework::bits::Triangle::Upper;
    let (gpu, size) = (gpu(), 2100);
    let (mut rec, random) = (gpu.record(), &mut lanework::primitives::Random::new(1));
    let [a, b] = [(); 2].map(|()| BitMatrix::random(&mut rec, size, size, 1.0 / 256.0, random).unwrap());
    let [mut skipped, mut whole] = [(); 2].map(|()| BitMatrix::zeros(gpu, size, size).unwrap());
    let masked = [&a, &b].map(|matrix| matrix.triangle(&mut rec, Upper).unwrap());
    let (product, turned) = (Product::new(Semiring::Gf2), b.transpose(&mut rec).unwrap());
    product.multiply(&mut rec, &masked[0], &masked[1], &mut whole).unwrap();
    product
        .four_russians(6)
        .upper_a(true)
        .upper_b(true)
        .transpose_b(true)
        .multiply(&mut rec, &a, &turned, &mut skipped)
        .unwrap();
    rec.wait().unwrap();
    assert!(whole.count_ones().unwrap() > 5000);
    assert!(skipped.equals(&whole).unwrap());
}

/// Some tiles have only light rows, some only a short span of heavy ones, and some a mixture.
#[test]
fn sparse_rows_and_empty_tiles_may_skip_the_tables() {
    let surveying = open(Gpu::builder());
    internals::retune(&surveying, &[("BITS_SURVEYED_PAIRS", 1)]);
    let random = &mut Random(9);
    let a = Plain::new(1600, 700, |row, column| match row {
        ..512 => random.below(300) == 0,
        512..1024 => row % 100 == 0 && (300..391).contains(&column) && random.below(2) == 0,
        _ => random.below(1 + row % 128) == 0,
    });
    let b = Plain::random(random, 700, 260, 20);
    for semiring in SEMIRINGS {
        check(&surveying, &Product::new(semiring), (&a, &b), &a.times(semiring, &b));
    }
    check(&surveying, &Product::new(Semiring::Gf2).four_russians(3), (&a, &b), &a.times(Semiring::Gf2, &b));
}

/// The rows nearly fill whole tall tiles, and the inner dimension ends inside a round.
#[test]
fn tall_tiles_give_the_same_product() {
    let gpu = open(Gpu::builder().tier(if gpu().tier() == Tier::Cuda { Tier::Native } else { gpu().tier() }));
    internals::retune(&gpu, &[("BITS_TALL_PAIRS", 1), ("BITS_FULL_GROUPS", 1)]);
    let (random, largest_k) = (&mut Random(11), Product::largest_k(&gpu));
    let (a, b) = (Plain::random(random, 16_371, 299, 2), Plain::random(random, 299, 131, 100));
    for semiring in SEMIRINGS {
        check(&gpu, &Product::new(semiring), (&a, &b), &a.times(semiring, &b));
    }
    // This one has enough workgroups only in slices of the inner dimension.
    internals::retune(&gpu, &[("BITS_TALL_PAIRS", 1)]);
    let product = Product::new(Semiring::Gf2).four_russians(largest_k).upper_b(true);
    let upper = b.map(|row, column, bit| bit && row <= column);
    check(&gpu, &product, (&a, &b), &a.times(Semiring::Gf2, &upper));
}

/// The sides leave something over at each of two levels.
#[test]
fn seven_products_for_eight_give_the_same_product() {
    let (a, b) = operands(&mut Random(10), Semiring::Gf2, [1100, 1290, 1400]);
    let (product, expected) = (Product::new(Semiring::Gf2), a.times(Semiring::Gf2, &b));
    let tier = if gpu().tier() == Tier::Cuda { Tier::Native } else { gpu().tier() };
    for binding_bytes in [1 << 27, 1 << 16] {
        let gpu = open(Gpu::builder().limit(Limit::BindingBytes, binding_bytes).tier(tier));
        internals::retune(&gpu, &[("BITS_STRASSEN_SIDE", 512)]);
        let before = LAUNCHES.get();
        check(&gpu, &product, (&a, &b), &expected);
        assert!(LAUNCHES.get() - before > 2 * 49);
    }
}

#[test]
fn a_folded_grid_gives_the_same_product() {
    let folded = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 7));
    let (a, b) = operands(&mut Random(8), Semiring::Gf2, [600, 300, 600]);
    check(&folded, &Product::new(Semiring::Gf2), (&a, &b), &a.times(Semiring::Gf2, &b));
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn the_options_work_in_any_combination(
        shape in [1usize..90, 1usize..300, 1usize..150], items in 1usize..4, method in 0usize..4, flags: [bool; 7], seed: u64,
    ) {
        check_options(gpu(), (shape, items, method), flags, seed);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_options_work_on_matrices_of_many_segments(
        shape in [1usize..300, 1usize..500, 1usize..600], items in 1usize..3, cubic: bool, flags: [bool; 7], seed: u64,
    ) {
        check_options(narrow_gpu(), (shape, items, cubic.into()), flags, seed);
    }
}

#[test]
fn a_batch_of_small_matrices_is_cut_between_its_items() {
    check_options(narrow_gpu(), ([20, 24, 40], 50, 0), [false; 7], 1);
}

fn check_options(gpu: &Gpu, (shape, items, method): ([usize; 3], usize, usize), flags: [bool; 7], seed: u64) {
    let [boolean, adds, turns_a, turns_b, upper_a, upper_b, some_rows] = flags;
    let (random, semiring, rows) = (&mut Random(seed), SEMIRINGS[usize::from(boolean)], shape[0]);
    let first = if some_rows { random.below(rows) } else { 0 };
    let range = first..if some_rows { first + random.below(rows - first + 1) } else { rows };
    let product = methods(semiring)[method].clone().batch(items).rows(range.clone());
    let product = product.transpose_a(turns_a).transpose_b(turns_b).upper_a(upper_a).upper_b(upper_b);

    let mut stacks: [Vec<Plain>; 4] = Default::default();
    for _ in 0..items {
        let ((a, b), c) = (operands(random, semiring, shape), Plain::random(random, rows, shape[2], 3));
        let read = |matrix: &Plain, upper: bool| matrix.map(|row, column, entry| entry && (column >= row || !upper));
        let ab = read(&a, upper_a).times(semiring, &read(&b, upper_b));
        let expected = c.map(|row, column, old| match (range.contains(&row), ab.rows[row][column]) {
            (false, _) => old,
            (true, new) if !adds => new,
            (true, new) => {
                if boolean {
                    old | new
                } else {
                    old ^ new
                }
            }
        });
        let stored = |matrix: Plain, turns: bool| if turns { matrix.transpose() } else { matrix };
        let parts = [stored(a, turns_a), stored(b, turns_b), c, expected];
        stacks.iter_mut().zip(parts).for_each(|(stack, part)| stack.push(part));
    }
    let [a, b, c, expected] = stacks.map(|parts| Plain::stack(&parts));
    let (record, mut c) = (if adds { Product::multiply_add } else { Product::multiply }, c.upload_to(gpu));
    recorded_on(gpu, |rec| record(&product, rec, &a.upload_to(gpu), &b.upload_to(gpu), &mut c));
    assert_matrix(&c, &expected, format_args!("{product:?}"));
}

#[test]
fn mistakes_are_named_and_leave_c_alone() {
    let ones = |rows, columns| Plain::new(rows, columns, |_, _| true);
    let (a, b, mut c) = (ones(2, 3).upload(), ones(3, 4).upload(), ones(2, 4).upload());
    let (mut rec, product) = (gpu().record(), || Product::new(Semiring::Gf2));
    let errors = [
        product().multiply(&mut rec, &a, &a, &mut c),
        product().transpose_b(true).multiply(&mut rec, &a, &a, &mut c),
        product().batch(2).multiply(&mut rec, &a, &b, &mut c),
        product().batch(0).multiply(&mut rec, &a, &b, &mut c),
        product().rows(1..3).multiply(&mut rec, &a, &b, &mut c),
        product().four_russians(0).multiply(&mut rec, &a, &b, &mut c),
        product().four_russians(9).multiply(&mut rec, &a, &b, &mut c),
    ];
    insta::assert_snapshot!(errors.map(|result| result.unwrap_err().to_string()).join("\n"));
    let foreign = ones(3, 4).upload_to(&open(Gpu::builder()));
    assert!(matches!(product().multiply(&mut rec, &a, &foreign, &mut c), Err(Error::WrongDevice { .. })));
    rec.submit().unwrap();
    assert_matrix(&c, &ones(2, 4), "C");
}
