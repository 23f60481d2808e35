mod building;
mod formats;
mod graphs;
mod multiply;
mod operations;
mod products;
mod sections;
mod triangular;

use std::collections::BTreeMap;

use lanework::io::Triplets;
use lanework::sparse::{Csr, Matrix, Storage};
use lanework::{Array, Complex, Gpu, Operator, Recorder, Result, Scalar, View, ViewMut};

use crate::support::{Random, assert_close, assert_same, epsilon, gpu, host_product};

/// A matrix on the host, by place.
type Entries<T> = BTreeMap<(usize, usize), T>;

fn entries_of<T: Scalar>(matrix: &Triplets<T>) -> Entries<T> {
    summed(matrix.iter().map(|(row, column, value)| ((row, column), value)))
}

fn summed<T: Scalar>(terms: impl IntoIterator<Item = ((usize, usize), T)>) -> Entries<T> {
    let mut entries = Entries::new();
    terms
        .into_iter()
        .for_each(|(place, term)| _ = entries.entry(place).and_modify(|sum| *sum = *sum + term).or_insert(term));
    entries
}

fn triplets<T: Scalar>(
    (rows, columns): (usize, usize),
    entries: impl IntoIterator<Item = ((usize, usize), T)>,
) -> Triplets<T> {
    let mut matrix = Triplets::new(rows, columns).unwrap();
    entries.into_iter().for_each(|((row, column), value)| matrix.push(row, column, value).unwrap());
    matrix
}

/// A whole number that is not 0, so that sums and products are exact in any order.
fn whole<T: Scalar>(random: &mut Random) -> T {
    let mut part = || [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0][random.below(6)];
    T::from_parts(part(), part())
}

/// Whole numbers at `count` random places, which may repeat.
fn scattered<T: Scalar>(random: &mut Random, (rows, columns): (usize, usize), count: usize) -> Triplets<T> {
    let count = if rows * columns == 0 { 0 } else { count };
    triplets((rows, columns), (0..count).map(|_| ((random.below(rows), random.below(columns)), whole(random))))
}

/// Rows of the given lengths, each a run of columns that may wrap round.
fn with_row_lengths<T: Scalar>(random: &mut Random, lengths: &[usize]) -> Triplets<T> {
    let columns = lengths.iter().max().unwrap_or(&0) + 7;
    let mut matrix = Triplets::new(lengths.len(), columns).unwrap();
    for (row, &length) in lengths.iter().enumerate() {
        let first = random.below(columns);
        (0..length).for_each(|k| matrix.push(row, (first + k) % columns, random.scalar()).unwrap());
    }
    matrix
}

fn upload<T: Scalar>(matrix: &Triplets<T>) -> Csr<T> {
    Csr::new(gpu(), matrix).unwrap()
}

fn words(values: impl IntoIterator<Item = usize>) -> Array<u32> {
    gpu().upload(&values.into_iter().map(|value| value as u32).collect::<Vec<_>>()).unwrap()
}

fn run(gpu: &Gpu, work: impl FnOnce(&mut Recorder<'_>) -> Result<()>) {
    let mut rec = gpu.record();
    work(&mut rec).unwrap();
    rec.submit().unwrap();
}

/// Compares the shape and every stored entry, in order.
#[track_caller]
fn assert_matrix<T: Scalar>(
    actual: &Csr<T>,
    shape: (usize, usize),
    expected: &Entries<T>,
    context: impl std::fmt::Display,
) {
    assert_eq!((actual.rows(), actual.columns()), shape, "{context}");
    let entries: Vec<_> =
        actual.to_triplets().unwrap().iter().map(|(row, column, value)| ((row, column), value)).collect();
    assert_same(&entries, &expected.clone().into_iter().collect::<Vec<_>>(), context);
}

/// A x, into a y that is full of NaNs.
fn product<T: Scalar>(gpu: &Gpu, a: &dyn Operator<T>, x: &[T]) -> Vec<T> {
    let (x, mut y) = (gpu.upload(x).unwrap(), gpu.upload(&vec![T::from_parts(f64::NAN, 0.0); a.rows()]).unwrap());
    run(gpu, |rec| a.apply(rec, x.view(), y.view_mut()));
    y.to_vec().unwrap()
}

/// Checks y = alpha A x + beta y against the host, with beta = 0 over NaNs and without, on views that start at 1.
fn check_multiply_add<T: Scalar>(
    gpu: &Gpu,
    matrix: &Triplets<T>,
    context: impl std::fmt::Display,
    multiply_add: impl Fn(&mut Recorder<'_>, T, View<'_, T>, T, ViewMut<'_, T>) -> Result<()>,
) {
    let mut random = Random(matrix.entries() as u64);
    let (x, y) = (random.scalars::<T>(matrix.columns() + 1), random.scalars::<T>(matrix.rows() + 1));
    let (exact, mut lengths) = (host_product(matrix, &x[1..]), vec![1.0; matrix.rows()]);
    matrix.iter().for_each(|(row, ..)| lengths[row] += 1.0);
    let x = gpu.upload(&x).unwrap();
    for (alpha, beta) in [(T::ONE, T::ZERO), (random.scalar(), random.scalar())] {
        let mut start = y.clone();
        start[1..].iter_mut().filter(|_| beta == T::ZERO).for_each(|y| *y = T::from_parts(f64::NAN, 0.0));
        let mut result = gpu.upload(&start).unwrap();
        run(gpu, |rec| multiply_add(rec, alpha, x.slice(1..)?, beta, result.slice_mut(1..)?));
        let wanted = |(ax, y): (&Complex<f64>, &T)| alpha.to_complex() * ax + beta.to_complex() * y.to_complex();
        let tolerances = lengths.iter().map(|length| 32.0 * epsilon::<T>() * length);
        let expected = exact.iter().zip(&y[1..]).map(wanted).zip(tolerances);
        assert_close(&result.to_vec().unwrap(), [(y[0].to_complex(), 0.0)].into_iter().chain(expected), &context);
    }
}

fn check_format<T: Scalar>(gpu: &Gpu, matrix: &Triplets<T>, storage: impl Into<Storage>) -> Matrix<T> {
    let a = Csr::new(gpu, matrix).unwrap().into_format(storage).unwrap();
    check_multiply_add(gpu, matrix, format_args!("{a:?}"), |rec, alpha, x, beta, y| {
        a.multiply_add(rec, alpha, x, beta, y)
    });
    a
}
