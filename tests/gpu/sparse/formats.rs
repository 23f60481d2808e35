//! The formats: their layouts, products, conversions and refusals.

use lanework::io::{Triplets, read_triplets};
use lanework::solve::Cg;
use lanework::sparse::{Csr, Format, Matrix, Precision, Stencil, Storage};
use lanework::{Complex, Error, Gpu, Limit, Operator, Scalar, f16};
use proptest::prelude::*;

use super::{assert_matrix, check_format, entries_of, product, run, scattered, triplets, upload, with_row_lengths};
use crate::support::{Random, assert_same, data_file, gpu, matrix_case, open, seeded};

/// Every format but `Auto`.
fn formats() -> impl Iterator<Item = Format> {
    Format::ALL[1..].iter().copied()
}

/// Random entries near the diagonal, all of which is stored.
fn banded<T: Scalar>(random: &mut Random, size: usize) -> Triplets<T> {
    let near = |row: usize, random: &mut Random| (row + random.below(41)).saturating_sub(20).min(size - 1);
    let places: Vec<_> =
        (0..12 * size).map(|k| (k % size, if k < size { k } else { near(k % size, random) })).collect();
    triplets((size, size), places.into_iter().map(|place| (place, random.scalar())))
}

/// Checks the product and the way back to compressed rows.
fn check_both_ways<T: Scalar>(gpu: &Gpu, matrix: &Triplets<T>, storage: impl Into<Storage>) -> Matrix<T> {
    let (a, mut expected) = (check_format(gpu, matrix, storage), entries_of(matrix));
    expected.retain(|_, value| *value != T::ZERO || ![Format::Bcsr, Format::Dia, Format::Dense].contains(&a.format()));
    assert_matrix(&a.to_csr().unwrap(), (matrix.rows(), matrix.columns()), &expected, a.format());
    a
}

#[test]
fn each_format_has_its_usual_layout() {
    let a =
        upload(&Triplets::from_csr(3, &[0, 2, 3, 6], &[0, 1, 1, 0, 1, 2], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap());
    let check = |format: Format, expected: &[(&[&[i32]], &[u8])]| {
        let parts = Matrix::new(&a, Storage::new(format).block(2)).unwrap().raw_parts().unwrap();
        let owned = |(indices, values): &(&[&[i32]], &[u8])| {
            (indices.iter().map(|array| array.to_vec()).collect(), values.iter().map(|&value| value.into()).collect())
        };
        assert_eq!(parts, expected.iter().map(owned).collect::<Vec<_>>(), "{format}");
    };
    check(Format::Csr, &[(&[&[0, 2, 3, 6], &[0, 1, 1, 0, 1, 2]], &[1, 2, 3, 4, 5, 6])]);
    check(Format::Coo, &[(&[&[0, 0, 1, 2, 2, 2], &[0, 1, 1, 0, 1, 2]], &[1, 2, 3, 4, 5, 6])]);
    check(Format::Mcsr, &[(&[&[3, 4, 4, 6], &[0, 1, 2, 1, 0, 1]], &[1, 3, 6, 2, 4, 5])]);
    check(Format::Bcsr, &[(&[&[0, 1, 3], &[0, 0, 1]], &[1, 0, 2, 3, 4, 0, 5, 0, 6, 0, 0, 0])]);
    check(Format::Dia, &[(&[&[-2, -1, 0, 1]], &[0, 0, 4, 0, 0, 5, 1, 3, 6, 2, 0, 0])]);
    check(Format::Ell, &[(&[&[0, 1, 0, 1, -1, 1, -1, -1, 2]], &[1, 3, 4, 2, 0, 5, 0, 0, 6])]);
    check(Format::Hyb, &[(&[&[0, 1, 0, 1, -1, 1]], &[1, 3, 4, 2, 0, 5]), (&[&[2], &[2]], &[6])]);
    check(Format::Dense, &[(&[], &[1, 0, 4, 2, 3, 5, 0, 0, 6])]);
}

#[test]
fn every_format_is_right_in_real_and_complex_arithmetic() {
    for format in formats() {
        assert_eq!(check_both_ways::<f64>(gpu(), &banded(&mut Random(1), 301), format).format(), format);
        check_both_ways::<Complex<f32>>(gpu(), &banded(&mut Random(2), 77), format);
    }
    check_both_ways::<Complex<f64>>(gpu(), &banded(&mut Random(3), 77), Format::Dia);
}

#[test]
fn every_format_takes_an_empty_matrix() {
    for (shape, format) in
        [(0, 0), (0, 3), (3, 0), (40, 40)].into_iter().flat_map(|shape| formats().map(move |format| (shape, format)))
    {
        if format != Format::Mcsr || shape == (0, 0) {
            check_both_ways::<f64>(gpu(), &triplets(shape, []), format);
        }
    }
}

#[test]
fn the_operator_cases_hold_in_every_format() {
    let cases: [(&str, &[f64], &[f64]); 5] = [
        ("op01_duplicates", &[1.0, 2.0], &[3.0, 6.0]),
        ("op02_unsorted", &[1.0, 2.0, 3.0], &[2.0, 4.0, 10.0]),
        ("op03_empty_rows", &[1.0, 2.0, 3.0, 4.0], &[0.0, 6.0, 0.0, -9.0, 0.0]),
        ("op04_padding", &[f64::INFINITY, 1.0, 1.0], &[2.0, 3.0]),
        ("sv10_star", &[1.0; 601], &[1.0; 601]),
    ];
    let refused = [("op03_empty_rows", Format::Mcsr), ("sv10_star", Format::Dia), ("sv10_star", Format::Ell)];
    assert_eq!(upload(&matrix_case("op01_duplicates")).entries(), 3);
    for (name, x, ending) in cases {
        let a = upload(&matrix_case(name));
        for &format in Format::ALL {
            match Matrix::new(&a, format) {
                Ok(a) => assert!(product(gpu(), &a, x).ends_with(ending), "{name} in {format}"),
                Err(error) => assert!(refused.contains(&(name, format)), "{name}: {error}"),
            }
        }
    }
}

#[test]
fn blocks_may_have_any_side_and_a_ragged_edge() {
    let matrix = scattered::<f64>(&mut Random(4), (283, 271), 3000);
    for side in [1, 2, 3, 5, 8, 16, 17, 300] {
        assert_eq!(check_both_ways(gpu(), &matrix, Storage::new(Format::Bcsr).block(side)).block(), Some(side));
    }
}

#[test]
fn sliced_ell_has_narrow_columns_where_they_reach_and_leaves_long_rows_to_coo() {
    let spanning =
        |span: usize| triplets((32, 70_000), (0..32).flat_map(|row| [9, 9 + span].map(|column| ((row, column), 1.0))));
    let bytes =
        [65_534, 65_535].map(|span| check_both_ways::<f64>(gpu(), &spanning(span), Format::Sell).device_bytes());
    assert_eq!(bytes, [16 + 64 * (8 + 2), 16 + 64 * (8 + 4)]);

    let uneven = with_row_lengths::<f64>(&mut Random(5), &[&[2; 40][..], &[9000, 0], &[5; 60], &[4200]].concat());
    assert!(check_both_ways(gpu(), &uneven, Format::Sell).device_bytes() < 17 * uneven.entries() as u64);
    check_both_ways::<f64>(gpu(), &with_row_lengths(&mut Random(6), &[4200; 2]), Format::Sell);
}

#[test]
fn a_long_row_takes_several_launches_in_the_formats_that_keep_it_whole() {
    let size = 40_000;
    let arrow = triplets((size, size), (0..size).flat_map(|k| [((k, k), 2.0), ((5, k), 0.25)]));
    check_format::<f64>(gpu(), &arrow, Format::Mcsr);
    check_format::<f64>(gpu(), &arrow, Storage::new(Format::Bcsr).block(2));
}

#[test]
fn a_dense_matrix_may_be_larger_than_a_binding() {
    let small = open(Gpu::builder().limit(Limit::BindingBytes, 1 << 15));
    let a = check_both_ways::<f32>(&small, &scattered(&mut Random(7), (150, 130), 900), Format::Dense);
    assert_eq!(a.device_bytes(), 150 * 130 * 4);
}

#[test]
fn narrow_values_are_rounded_once_and_multiplied_at_full_precision() {
    fn check<T: Scalar>(format: Format, stored: Precision) {
        let round =
            |part: f64| if stored == Precision::F16 { f16::from_f64(part).into() } else { f64::from(part as f32) };
        // Some values are subnormal as f16.
        let shrunk = |(row, column, value): (usize, usize, T)| {
            ((row, column), value * T::from_parts(0.1f64.powi(row as i32 % 6), 0.0))
        };
        let exact = entries_of(&triplets((99, 99), banded::<T>(&mut Random(8), 99).iter().map(shrunk)));
        let rounded = |value: T| T::from_parts(round(value.to_complex().re), round(value.to_complex().im));
        let expected = triplets((99, 99), exact.iter().map(|(&place, &value)| (place, rounded(value))));
        let exact = upload(&triplets((99, 99), exact));
        let a = Matrix::new(&exact, Storage::new(format).values(stored)).unwrap();
        super::check_multiply_add(gpu(), &expected, format, |rec, alpha, x, beta, y| {
            a.multiply_add(rec, alpha, x, beta, y)
        });
        assert_matrix(&a.to_csr().unwrap(), (99, 99), &entries_of(&expected), format);
        assert!(a.device_bytes() < Matrix::new(&exact, format).unwrap().device_bytes());
    }
    check::<f64>(Format::Csr, Precision::F32);
    check::<f64>(Format::Hyb, Precision::F16);
    check::<f32>(Format::Sell, Precision::F16);
    check::<Complex<f64>>(Format::Coo, Precision::F32);
    check::<Complex<f32>>(Format::Ell, Precision::F16);
}

#[test]
fn a_matrix_takes_new_values_and_converts_to_any_other_format() {
    let matrix = banded::<f64>(&mut Random(9), 70);
    let (a, x) = (upload(&matrix), Random(10).scalars(70));
    let zeros = a.with_values(&gpu().zeros(a.entries()).unwrap()).unwrap();
    let mut chained = Matrix::new(&a, Format::Dense).unwrap();
    for format in formats() {
        let mut updated = Matrix::new(&zeros, format).unwrap();
        run(gpu(), |rec| updated.update(rec, &a));
        assert!(updated.update(&mut gpu().record(), &upload(&matrix)).is_err());
        chained = chained.convert(format).unwrap();
        assert_same(&product(gpu(), &updated, &x), &product(gpu(), &chained, &x), format);
    }
    assert_matrix(&chained.to_csr().unwrap(), (70, 70), &entries_of(&matrix), "after every format");
}

#[test]
fn refusals_give_the_reason_and_the_size() {
    let (star, tall) = (upload(&matrix_case("sv10_star")), upload(&matrix_case("op03_empty_rows")));
    let identity = Csr::<f64>::identity(gpu(), 100_000).unwrap();
    let large = upload(&triplets((2, 2), [((0, 0), f64::INFINITY), ((1, 0), -7e4), ((1, 1), 1e39)]));
    let attempts = [
        (&star, Storage::new(Format::Ell)),
        (&star, Format::Dia.into()),
        (&identity, Format::Dense.into()),
        (&identity, Storage::new(Format::Bcsr).block(1000)),
        (&tall, Format::Mcsr.into()),
        (&upload(&matrix_case("sv05_missing_diagonal")), Format::Mcsr.into()),
        (&large, Storage::default().values(Precision::F16)),
        (&large, Storage::default().values(Precision::F32)),
    ];
    let messages = attempts.map(|(a, storage)| match Matrix::new(a, storage) {
        Err(error @ Error::FormatRefused { .. }) => error.to_string(),
        other => panic!("{storage:?} gave {other:?}"),
    });
    insta::assert_snapshot!(messages.join("\n"));
    assert!([0, usize::MAX].iter().all(|&side| Matrix::new(&tall, Storage::new(Format::Bcsr).block(side)).is_err()));
    assert!(Format::ALL.iter().all(|format| format.name().to_uppercase().parse::<Format>().unwrap() == *format));
}

#[test]
fn auto_picks_the_format_that_suits_the_structure() {
    type Places = dyn FnMut(&mut Random, usize) -> Vec<(usize, usize)>;
    let mut random = Random(11);
    let mut picked = |shape: (usize, usize), places: &mut Places, count: usize| {
        let entries: Vec<_> =
            (0..count).flat_map(|index| places(&mut random, index)).map(|place| (place, 1.0f32)).collect();
        let a = upload(&triplets(shape, entries)).into_format(Format::Auto).unwrap();
        (a.format(), a.block())
    };
    let band = &mut |_: &mut Random, row: usize| (0..20).map(|k| (row, row + 3 * k)).collect();
    assert_eq!(picked((7000, 7100), band, 7000), (Format::Dia, None));
    assert_eq!(picked((7000, 7100), band, 70), (Format::Csr, None));
    let block = &mut |random: &mut Random, index: usize| {
        let column = random.below(2000);
        (0..9).map(|k| (index / 8 * 3 + k / 3, column * 3 + k % 3)).collect()
    };
    assert_eq!(picked((6000, 6000), block, 16_000), (Format::Bcsr, Some(3)));
    assert_eq!(
        picked((7000, 7000), &mut |random, index| vec![(index / 20, random.below(7000))], 140_000).0,
        Format::Sell
    );
    let skewed =
        &mut |random: &mut Random, _| vec![((random.unit().powi(2) * 200.0) as usize * 32, random.below(7000))];
    assert_eq!(picked((7000, 7000), skewed, 160_000).0, Format::Csr);
    assert_eq!(picked((400, 400), &mut |_, index| vec![(index / 400, index % 400)], 160_000).0, Format::Dense);
}

#[test]
fn cg_takes_the_same_steps_in_every_format_and_fuses_its_product_where_one_launch_makes_it() {
    let a = upload(&Stencil::Poisson3d.triplets::<f64>(7).unwrap());
    let b = gpu().upload(&Random(12).scalars(a.rows())).unwrap();
    let iterations =
        |a: &dyn Operator<f64>| Cg::new(a).solve(&b, &mut gpu().zeros(b.len()).unwrap()).unwrap().iterations;
    let expected = iterations(&a);
    for format in formats() {
        let a = Matrix::new(&a, format).unwrap();
        assert!(iterations(&a).abs_diff(expected) <= 1, "{format}");
        assert_eq!(lanework::internals::fuses_dot(&a), format != Format::Coo, "{format}");
    }
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn public_matrices_have_scipys_product_in_every_format_that_takes_them() {
    for (name, _, norm) in include!("../../data/public_matrices.rs") {
        let matrix = read_triplets::<Complex<f64>>(data_file(&format!("matrices/{name}.mtx"))).unwrap();
        if matrix.iter().any(|(.., value)| value.im != 0.0) {
            check_public(name, &matrix, norm);
        } else {
            check_public::<f64>(name, &read_triplets(data_file(&format!("matrices/{name}.mtx"))).unwrap(), norm);
        }
    }
}

/// A format may refuse only a matrix that rocALUTION would refuse.
fn check_public<T: Scalar>(name: &str, matrix: &Triplets<T>, norm: f64) {
    let (a, entries, rows) = (upload(matrix), entries_of(matrix), matrix.rows());
    let x: Vec<_> = (0..a.columns()).map(|index| T::from_parts((1 + index % 7) as f64, 0.0)).collect();
    let diagonals: std::collections::HashSet<_> =
        entries.keys().map(|&(row, column)| column.wrapping_sub(row)).collect();
    let longest = a.offsets().to_vec().unwrap().windows(2).map(|ends| (ends[1] - ends[0]) as usize).max().unwrap();
    // A software adapter takes seconds over the largest dense matrices, in sections that another test covers.
    let is_quick = gpu().adapter().kind != lanework::AdapterKind::Software || rows < 5000;
    for &format in Format::ALL.iter().filter(|&&format| format != Format::Dense || is_quick) {
        let may_refuse = match format {
            Format::Mcsr => rows != a.columns() || (0..rows).any(|row| !entries.contains_key(&(row, row))),
            Format::Dia => diagonals.len() > 200.max(5 * (a.entries() / rows)),
            Format::Ell => longest > 5 * (a.entries() / rows),
            _ => false,
        };
        match Matrix::new(&a, format) {
            Ok(a) => {
                let found = product(gpu(), &a, &x).iter().map(|y| y.to_complex().norm_sqr()).sum::<f64>().sqrt();
                assert!((found / norm - 1.0).abs() < 1e-11, "{name} in {format}: {found:e} is not {norm:e}");
            }
            Err(error) => assert!(may_refuse && matches!(error, Error::FormatRefused { .. }), "{name}: {error}"),
        }
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn rectangular_matrices_survive_every_format(seed: u64, rows in 1..120usize, columns in 1..120usize, count in 0..900usize) {
        let matrix = scattered::<f64>(&mut Random(seed), (rows, columns), count);
        formats().filter(|&format| format != Format::Mcsr).for_each(|format| drop(check_both_ways(gpu(), &matrix, format)));
    }
}
