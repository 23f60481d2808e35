//! Many systems in one call.

use lanework::banded::tridiagonal::{Batch, Tridiagonal};
use lanework::{Result, Scalar};

use super::{System, nan};
use crate::support::{Random, gpu};

/// Solves `systems` with row `i` of system `s` at `place(s, i)`, and checks that the gaps are left alone.
pub(super) fn solve_batch<T: Scalar>(
    systems: &[System<T>],
    batch: &Batch,
    place: impl Fn(usize, usize) -> usize,
) -> (Result<()>, Vec<Vec<T>>) {
    let places: Vec<Vec<_>> =
        systems.iter().enumerate().map(|(s, system)| (0..system.rows.len()).map(|i| place(s, i)).collect()).collect();
    let len = places.iter().flatten().max().map_or(0, |last| last + 1);
    let mut arrays = [0; 4].map(|_| vec![nan::<T>(); len]);
    for (system, places) in systems.iter().zip(&places) {
        for (array, values) in arrays.iter_mut().zip(system.arrays()) {
            places.iter().zip(values).for_each(|(&place, value)| array[place] = value);
        }
    }
    let [lower, diagonal, upper, b] = arrays.map(|array| gpu().upload(&array).unwrap());
    let mut x = gpu().upload(&vec![T::ONE; len]).unwrap();
    let outcome = systems[0].options(Tridiagonal::new(&lower, &diagonal, &upper)).batch(batch).solve(&b, &mut x);
    let mut x = x.to_vec().unwrap();
    let mut take = |&place: &usize| std::mem::replace(&mut x[place], T::ONE);
    let solutions = places.iter().map(|places| places.iter().map(&mut take).collect()).collect();
    assert!(x.iter().all(|&value| value == T::ONE), "a gap was written");
    (outcome, solutions)
}

/// The place of a row when systems follow one another.
pub(super) fn packed(lengths: &[usize]) -> impl Fn(usize, usize) -> usize {
    |system, row| lengths[..system].iter().sum::<usize>() + row
}

#[test]
fn each_layout_solves_every_system() {
    let mut random = Random(1);
    let shapes = [(200, 1), (200, 1000), (1, 300), (3, 129), (8, 5), (33, 17), (257, 6), (1025, 3)];
    for (case, (len, count)) in shapes.into_iter().enumerate() {
        let (pivoting, periodic, transposed) = (case % 2 == 0, case % 3 == 0, case % 4 == 3);
        let system = |_| System { periodic, transposed, ..System::<f32>::random(&mut random, len, pivoting) };
        let systems: Vec<_> = (0..count).map(system).collect();
        for (batch, system_stride, row_stride) in [
            (Batch::contiguous(len, count), len, 1),
            (Batch::strided(len, count, len + 3), len + 3, 1),
            (Batch::interleaved(len, count), 1, count),
            (Batch::interleaved_strided(len, count, count + 2), 1, count + 2),
        ] {
            let (outcome, solutions) = solve_batch(&systems, &batch, |s, i| s * system_stride + i * row_stride);
            outcome.unwrap();
            systems
                .iter()
                .zip(solutions)
                .for_each(|(system, x)| system.assert_solved_by(&x, format_args!("{batch:?}")));
        }
    }
}

#[test]
fn systems_of_mixed_sizes_match_their_separate_solves() {
    let mut random = Random(2);
    for (lengths, periodic) in [(&[3, 17, 1000][..], false), (&[4000, 0, 1, 2049, 9, 16, 0, 2, 600, 1025, 13], true)] {
        let system = |&len| System { periodic, ..System::<f64>::random(&mut random, len, true) };
        let systems: Vec<_> = lengths.iter().map(system).collect();
        let (outcome, solutions) = solve_batch(&systems, &Batch::mixed(gpu(), lengths).unwrap(), packed(lengths));
        outcome.unwrap();
        for (system, x) in systems.iter().zip(solutions) {
            system.assert_solved_by(&x, "mixed");
            assert!(x == system.solve().unwrap(), "{} rows", x.len());
        }
    }
}

#[test]
fn right_hand_sides_share_one_matrix() {
    let (len, count, mut random) = (300, 7, Random(3));
    let mut system = System::<f32>::random(&mut random, len, true);
    let [lower, diagonal, upper, _] = system.arrays().map(|array| gpu().upload(&array).unwrap());
    let host_b = random.scalars(len * count);
    let (b, mut x) = (gpu().upload(&host_b).unwrap(), gpu().zeros(len * count).unwrap());
    for (batch, system_stride, row_stride) in
        [(Batch::contiguous(len, count), len, 1), (Batch::interleaved(len, count), 1, count)]
    {
        Tridiagonal::new(&lower, &diagonal, &upper).right_hand_sides(&batch).solve(&b, &mut x).unwrap();
        let x = x.to_vec().unwrap();
        for vector in 0..count {
            let places = (0..len).map(|row| vector * system_stride + row * row_stride);
            system.rows.iter_mut().zip(places.clone()).for_each(|(row, place)| row[3] = host_b[place]);
            system.assert_solved_by(&places.map(|place| x[place]).collect::<Vec<_>>(), vector);
        }
    }
}

#[test]
fn a_batch_with_no_systems_or_no_rows_is_solved_at_once() {
    let (empty, mut x) = (gpu().zeros::<f32>(0).unwrap(), gpu().zeros(0).unwrap());
    let mixed = |lengths| Batch::mixed(gpu(), lengths).unwrap();
    for batch in [Batch::contiguous(4, 0), Batch::interleaved(4, 0), Batch::contiguous(0, 4), mixed(&[]), mixed(&[0])] {
        assert!(Tridiagonal::new(&empty, &empty, &empty).batch(&batch).solve(&empty, &mut x).is_ok(), "{batch:?}");
    }
}
