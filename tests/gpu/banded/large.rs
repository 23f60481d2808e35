//! Bands whose arrays are dozens of bindings long.

use lanework::banded::tridiagonal::{Batch, Tridiagonal};
use lanework::banded::{Band, Factors, Method, Options, Shape, Tips};
use lanework::{Error, Gpu, Limit, Operator};

use super::host::{HostBand, distance};
use crate::support::{Random, gpu, narrow_gpu, open};

fn upload(gpu: &Gpu, host: &HostBand<f32>) -> Band<f32> {
    // The view starts in the middle of a segment.
    let values = gpu.upload(&[&[0.0; 5], &host.values[..]].concat()).unwrap();
    let shape = Shape::new(host.rows, host.lower, host.upper);
    Band::from_lapack(shape, values.slice(5..).unwrap(), host.lower + host.upper + 1).unwrap()
}

/// Checks one application against the host's solution, and then solves for two right-hand sides both ways.
#[track_caller]
fn assert_solves(host: &HostBand<f32>, band: &Band<f32>, options: Options) {
    let (gpu, rows, factors) = (band.gpu(), host.rows, Factors::with(band, options).unwrap());
    let sides = Random(7).scalars::<f32>(2 * rows);
    let (b, mut x, mut rec) = (gpu.upload(&sides).unwrap(), gpu.zeros(2 * rows).unwrap(), gpu.record());
    factors.apply(&mut rec, b.slice(..rows).unwrap(), x.slice_mut(..rows).unwrap()).unwrap();
    rec.submit().unwrap();
    let error = distance(&x.to_vec().unwrap()[..rows], &host.solve(&sides[..rows]));
    assert!(error < 2e-4, "{factors:?} is off by {error:e}");

    let plain = factors.solve(&b, &mut x).unwrap();
    assert!(plain.refinements <= 1 && host.backward_error(&sides, &x.to_vec().unwrap()) < 32.0, "{factors:?}");
    let transposed = factors.solve_transposed(&b, &mut x).unwrap();
    let error = host.transposed(false).backward_error(&sides, &x.to_vec().unwrap());
    assert!(transposed.refinements <= 1 && error < 32.0, "{factors:?} transposed");
}

fn named(method: Method, partitions: usize) -> Options {
    Options::new().method(method).partitions(partitions)
}

/// The same entries with neighbouring rows exchanged, so that nearly every column needs a pivot from below.
fn scrambled(host: &HostBand<f32>) -> HostBand<f32> {
    HostBand::new(host.rows, host.lower + 1, host.upper + 1, |i, j| {
        let row = (i ^ 1).min(host.rows - 1);
        if row <= j + host.lower && j <= row + host.upper { host.at(row, j) } else { 0.0 }
    })
}

#[test]
fn a_narrow_band_whose_vectors_are_split_too_is_solved_by_every_method() {
    let host = HostBand::random(1, 1500, 4, 3, 1.5);
    let band = upload(narrow_gpu(), &host);
    for options in [named(Method::Exact, 1), named(Method::Truncated, 9), named(Method::Exact, 100)] {
        assert_solves(&host, &band, options);
    }
    let host = scrambled(&HostBand::random(2, 1200, 1, 2, 1.5));
    assert_solves(&host, &upload(narrow_gpu(), &host), named(Method::Pivoted, 1));
}

#[test]
fn a_medium_band_is_solved_by_every_method() {
    let host = HostBand::random(3, 900, 11, 14, 2.0);
    let band = upload(narrow_gpu(), &host);
    let truncated = || named(Method::Truncated, 4);
    for options in [truncated(), truncated().tips(Tips::LuOnly), named(Method::Exact, 9)] {
        assert_solves(&host, &band, options);
    }
    let host = scrambled(&HostBand::random(4, 900, 4, 4, 2.0));
    assert_solves(&host, &upload(narrow_gpu(), &host), named(Method::PivotedPartitions, 9));
    assert_solves(&host, &upload(narrow_gpu(), &host), named(Method::Orthogonal, 9));
}

#[test]
fn a_wide_band_is_solved_with_and_without_row_exchanges() {
    let small = open(Gpu::builder().limit(Limit::BindingBytes, 64 << 10));
    let host = HostBand::random(5, 1000, 114, 30, 2.0);
    assert_solves(&host, &upload(&small, &host), named(Method::Exact, 3));
    let host = scrambled(&host);
    assert_solves(&host, &upload(&small, &host), named(Method::Pivoted, 1));
}

#[test]
fn a_triangle_is_mirrored_across_segments_and_factored_by_cholesky() {
    let host = HostBand::<f32>::laplacian(700, 10, -1.0);
    let columns: Vec<_> = host.values.chunks(21).flat_map(|column| &column[10..]).copied().collect();
    let band = Band::from_lapack_triangle(Shape::new(700, 10, 0), &narrow_gpu().upload(&columns).unwrap(), 11).unwrap();
    assert_solves(&host, &band, named(Method::Truncated, 3).cholesky(true));
}

#[test]
fn a_band_too_wide_for_the_bindings_is_refused_by_name() {
    let few = open(Gpu::builder().limit(Limit::BindingBytes, 4096).limit(Limit::StorageBindings, 8));
    let made = Band::from_diagonals(&few, 200, &[(0, &[1.0f32; 200]), (60, &[1.0; 140])]);
    let error = made.and_then(|band| Factors::new(&band)).unwrap_err();
    assert!(matches!(error, Error::Limit { requested: 14_884, limit: 7168, .. }), "{error}");
    assert!(error.to_string().contains("which the device must bind at once"), "{error}");
}

#[test]
fn a_tridiagonal_batch_gives_the_same_bits_in_sections_and_names_its_singular_system() {
    let (len, count, mut random) = (37, 400, Random(9));
    let mut arrays: [Vec<f32>; 4] = std::array::from_fn(|_| random.scalars(len * count));
    arrays[1].iter_mut().for_each(|entry| *entry += 4.0);
    let solve = |gpu: &Gpu, arrays: &[Vec<f32>; 4]| {
        let ([lower, diagonal, upper, b], mut x) =
            (arrays.each_ref().map(|it| gpu.upload(it).unwrap()), gpu.zeros(len * count)?);
        Tridiagonal::new(&lower, &diagonal, &upper).batch(&Batch::contiguous(len, count)).solve(&b, &mut x)?;
        x.to_vec()
    };
    assert!(solve(narrow_gpu(), &arrays).unwrap() == solve(gpu(), &arrays).unwrap());
    arrays[..3].iter_mut().for_each(|diagonal| diagonal[333 * len + 5] = 0.0);
    assert_eq!(
        solve(narrow_gpu(), &arrays).unwrap_err().to_string(),
        "tridiagonal system 333 (counting from 0) is singular"
    );
}
