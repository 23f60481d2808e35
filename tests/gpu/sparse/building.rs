//! Assembly from triplets, and a user's own arrays.

use lanework::Complex;
use lanework::sparse::{Assembly, Csr};
use proptest::prelude::*;

use super::{assert_matrix, entries_of, product, run, scattered, summed, triplets, upload, whole, words};
use crate::support::{Random, gpu, matrix_case, seeded};

#[test]
fn any_number_of_triplets_may_fall_on_one_place() {
    let count = 200_000;
    let assembly = Assembly::new(3, 3, &words((0..count).map(|k| k % 2)), &words(vec![2; count])).unwrap();
    let a = assembly.matrix(&gpu().upload(&vec![3i32; count]).unwrap()).unwrap();
    assert_eq!((a.offsets().to_vec().unwrap(), a.values().to_vec().unwrap()), (vec![0, 1, 2, 2], vec![300_000; 2]));
}

#[test]
fn raw_rows_are_sorted_and_their_repeats_added() {
    for (name, offsets) in [("op02_unsorted", &[0, 2, 5, 7][..]), ("op01_duplicates", &[0, 4, 5])] {
        let matrix = matrix_case(name);
        let mut by_row: Vec<_> = matrix.iter().collect();
        by_row.sort_by_key(|&(row, ..)| row);
        let (columns, values): (Vec<_>, Vec<_>) = by_row.into_iter().map(|(_, column, value)| (column, value)).unzip();
        let (size, values) = (matrix.rows(), gpu().upload(&values).unwrap());
        let a = Csr::from_arrays(size, &words(offsets.to_vec()), &words(columns), &values).unwrap();
        assert_matrix(&a, (size, size), &entries_of(&matrix), name);
    }
}

#[test]
fn raw_arrays_may_be_views_that_start_anywhere() {
    let (indices, values) = (words([9, 0, 1, 1, 3, 2, 0, 2]), gpu().upload(&[9.0f32, 1.0, 2.0, 3.0]).unwrap());
    let a = Csr::from_arrays(3, indices.slice(1..5).unwrap(), indices.slice(5..).unwrap(), values.slice(1..).unwrap());
    assert_eq!(product(gpu(), &a.unwrap(), &[1.0, 10.0, 100.0]), [100.0, 0.0, 302.0]);
}

#[test]
fn faults_in_raw_arrays_and_triplets_are_named() {
    let values = gpu().upload(&[1.0f32; 3]).unwrap();
    let raw = |offsets: &[usize], columns: &[usize]| {
        Csr::from_arrays(4, &words(offsets.to_vec()), &words(columns.to_vec()), &values).unwrap_err()
    };
    let assembled =
        |rows: &[usize], columns: &[usize]| Assembly::new(2, 4, &words(rows.to_vec()), &words(columns.to_vec()));
    let assembly = assembled(&[0, 1], &[0, 1]).unwrap();
    let errors = [
        raw(&[], &[0, 1, 2]),
        raw(&[1, 3], &[0, 1, 2]),
        raw(&[0, 2], &[0, 1, 2]),
        raw(&[0, 2, 1, 3], &[0, 1, 2]),
        raw(&[0, u32::MAX as usize, 3], &[0, 1, 2]),
        raw(&[0, 3], &[0, 4, 7]),
        raw(&[0, 2], &[0, 1]),
        assembled(&[0, 2], &[0, 0]).unwrap_err(),
        assembled(&[0, 1], &[0, u32::MAX as usize]).unwrap_err(),
        assembled(&[0], &[]).unwrap_err(),
        assembly.matrix(&values).unwrap_err(),
        assembly.update(&mut gpu().record(), &values, &mut Csr::identity(gpu(), 2).unwrap()).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}

#[test]
fn the_first_entry_that_is_not_finite_is_found() {
    let with =
        |value: Complex<f32>| upload(&triplets((5, 4), [((0, 1), Complex::ONE), ((3, 2), value), ((4, 0), value)]));
    let found =
        [f32::MAX, f32::NAN, f32::NEG_INFINITY].map(|part| with(Complex::new(0.0, part)).find_non_finite().unwrap());
    assert_eq!(found, [None, Some((3, 2)), Some((3, 2))]);
}

#[test]
fn a_matrix_rounds_to_another_precision() {
    let a = upload(&triplets((1, 2), [((0, 1), 0.1f64)])).rounded::<f32>().unwrap();
    assert_matrix(&a, (1, 2), &[((0, 1), 0.1f32)].into(), "rounded");
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn assembly_adds_up_triplets_and_takes_new_values(
        seed: u64,
        shape in (prop_oneof![0..4usize, 0..700usize], prop_oneof![0..4usize, 0..70_000usize]),
        count in prop_oneof![0..9usize, 0..4000usize],
    ) {
        let mut random = Random(seed);
        let matrix = scattered::<f64>(&mut random, shape, count);
        let (places, values): (Vec<_>, Vec<_>) = matrix.iter().map(|(row, column, value)| ((row, column), value)).unzip();
        let (rows, columns) = (words(places.iter().map(|place| place.0)), words(places.iter().map(|place| place.1)));
        let assembly = Assembly::new(shape.0, shape.1, &rows, &columns).unwrap();
        let mut a = assembly.matrix(&gpu().upload(&values).unwrap()).unwrap();
        assert_matrix(&a, shape, &entries_of(&matrix), "assembled");

        let values: Vec<f64> = values.iter().map(|_| whole(&mut random)).collect();
        run(gpu(), |rec| assembly.update(rec, &gpu().upload(&values)?, &mut a));
        assert_matrix(&a, shape, &summed(places.into_iter().zip(values)), "updated");
    }
}
