//! The host's arithmetic at the largest sizes, where a `usize` has 32 bits and an overflow panics.
//!
//! These tests only record. They run on the device of `hollow.js`, which has 2 GiB bindings and holds nothing.

use lanework::banded::tridiagonal::{Batch, Tridiagonal};
use lanework::banded::{Band, Shape};
use lanework::bits::{BitMatrix, EchelonBatch, Product, Semiring};
use lanework::compress::{bwt, crc, huffman, mtf};
use lanework::io::Triplets;
use lanework::lattice::{Lattice, Model, Simulation};
use lanework::primitives::hash::MultiTable;
use lanework::primitives::strings::{self, Strings};
use lanework::primitives::{Compact, Merge, Random, Scan, Sum, arg_min, histogram, list, reduce, run_length, sort};
use lanework::solve::NullSpace;
use lanework::sparse::{Csr, Stencil};
use lanework::{Error, Gpu, Operator, Result, dense};

use crate::support::tests;

tests![the_longest_arrays_are_recorded, the_largest_bit_matrices_are_recorded, sizes_past_the_limits_are_refused];

const BYTES: usize = (1 << 31) - 16;
const WORDS: usize = BYTES / 4;

/// Work whose scratch would be too large may be refused, with the limit that it passes.
fn recorded_or_limited(outcome: Result<()>) -> Result<()> {
    if matches!(outcome, Err(Error::Limit { .. })) { Ok(()) } else { outcome }
}

async fn the_longest_arrays_are_recorded(gpu: &Gpu) -> Result<()> {
    assert_eq!(gpu.capabilities().array_bytes, BYTES as u64);
    let (bytes, mut other_bytes, rec) = (gpu.zeros::<u8>(BYTES)?, gpu.zeros::<u8>(BYTES)?, &mut gpu.record());
    let (words, mut other_words, mut count) = (gpu.zeros::<u32>(WORDS)?, gpu.zeros(WORDS)?, gpu.zeros::<u32>(1)?);
    rec.copy(&bytes, &mut other_bytes)?;
    reduce(rec, &words, &mut count, Sum)?;
    Scan::inclusive(Sum).backward(true).record(rec, &bytes, &mut other_bytes)?;
    Scan::exclusive(Sum).segments(&words).record(rec, &words, &mut other_words)?;
    Compact::flagged(&words).record(rec, &words, &mut other_words, &mut count)?;
    sort::keys(rec, &mut other_bytes)?;
    sort::pairs(rec, &mut gpu.zeros::<u32>(WORDS)?, &mut other_words)?;
    Merge::ascending().keys(rec, bytes.slice(..BYTES / 2)?, bytes.slice(BYTES / 2..)?, &mut other_bytes)?;
    histogram::even(rec, &bytes, 0..=255, &mut count)?;
    arg_min(rec, &bytes, &mut count)?;
    run_length::decode(rec, bytes.slice(..WORDS)?, &words, &mut other_bytes, &mut count)?;
    Random::new(0).bits(rec, &mut other_words)?;
    crc(rec, &bytes, &mut count)?;

    let (lengths, mut index) = (gpu.zeros(256)?, gpu.zeros(huffman::index_len(BYTES))?);
    recorded_or_limited(huffman::encode(rec, &bytes, &lengths, &mut other_bytes, &mut index))?;
    recorded_or_limited(huffman::decode(rec, &bytes, &index, &lengths, &mut other_bytes))?;
    recorded_or_limited(mtf::forward(rec, &bytes, &mut other_bytes))?;
    recorded_or_limited(bwt::inverse(rec, &bytes, 0, &mut other_bytes))?;
    recorded_or_limited(list::rank(rec, &words, &mut other_words))?;
    recorded_or_limited(strings::sort(
        rec,
        Strings::new(&bytes, words.slice(..=1 << 26)?)?,
        other_words.slice_mut(..1 << 26)?,
    ))?;
    recorded_or_limited(MultiTable::new(gpu, BYTES / 16)?.insert(rec, &words, &words).map(drop))?;

    let (x, mut y, mut sum) = (gpu.zeros::<f32>(WORDS)?, gpu.zeros(WORDS)?, gpu.zeros(1)?);
    dense::axpy(rec, 2.0, &x, &mut y)?;
    dense::norm(rec, &x, &mut sum)?;
    for batch in [Batch::contiguous(WORDS, 1), Batch::contiguous(2, WORDS / 2), Batch::interleaved(WORDS / 4, 4)] {
        drop(Tridiagonal::new(&x, &x, &x).batch(&batch).record(rec, &x, &mut y)?);
    }
    let band = Band::from_lapack(Shape::new(WORDS / 4, 2, 1), &x, 4)?;
    band.apply(rec, x.slice(..WORDS / 4)?, y.slice_mut(..WORDS / 4)?)
}

async fn the_largest_bit_matrices_are_recorded(gpu: &Gpu) -> Result<()> {
    let (product, rec) = (Product::new(Semiring::Gf2), &mut gpu.record());
    let matrix = |rows, columns| BitMatrix::zeros(gpu, rows, columns);
    for [items, rows, inner, columns] in [
        [1, 2, 2, 2],
        [1, 1 << 26, 128, 128],
        [1, 4, 4, 1 << 30],
        [1, 1, 1 << 20, 1],
        [1 << 26, 1, 1, 100],
        [1, 1 << 16, 1024, 1 << 17],
    ] {
        let (a, b) = (matrix(items * rows, inner)?, matrix(items * inner, columns)?);
        let mut c = matrix(items * rows, columns)?;
        for product in [product.clone(), product.clone().cubic(), product.clone().four_russians(1)] {
            recorded_or_limited(
                product.clone().batch(items).upper_a(true).upper_b(true).multiply(rec, &a, &b, &mut c),
            )?;
            recorded_or_limited(product.batch(items).multiply(rec, &a, &b, &mut c))?;
        }
    }
    matrix(1 << 16, 1 << 17)?.transpose(rec)?;
    matrix(1 << 8, 1 << 9)?.kronecker(rec, &matrix(1 << 8, 1 << 8)?)?;
    EchelonBatch::new(gpu, 1 << 19, 64, 128)?.reduce(rec, &matrix(1 << 25, 128)?)
}

async fn sizes_past_the_limits_are_refused(gpu: &Gpu) -> Result<()> {
    let (empty, rec) = (gpu.zeros::<f32>(0)?, &mut gpu.record());
    let (many, wide) = (Batch::contiguous(0, usize::MAX), BitMatrix::zeros(gpu, 1 << 16, 1 << 16)?);
    let mut model = Model::well_mixed();
    model.add_species("A", 0.0)?;
    let outcomes = [
        gpu.zeros::<u8>(BYTES + 1).map(drop),
        gpu.zeros::<f64>(usize::MAX).map(drop),
        BitMatrix::zeros(gpu, 1 << 17, 1 << 17).map(drop),
        wide.kronecker(rec, &wide).map(drop),
        EchelonBatch::new(gpu, 1 << 16, 1 << 16, 1).map(drop),
        Csr::<f32>::new(gpu, &Triplets::new(usize::MAX, 1)?).map(drop),
        Stencil::Poisson2d.triplets_of_rows::<f32>(1 << 16, 0..1).map(drop),
        NullSpace::<f32>::constant(gpu, usize::MAX).map(drop),
        Batch::mixed(gpu, &[usize::MAX, 1]).map(drop),
        Tridiagonal::new(&empty, &empty, &empty).batch(&many).record(rec, &empty, &mut gpu.zeros(0)?).map(drop),
        Lattice::new([2048; 3], 1e-7).map(drop),
        Simulation::builder().replicates(0..1 << 30).start(gpu, &model).map(drop),
    ];
    for (index, outcome) in outcomes.iter().enumerate() {
        assert!(matches!(outcome, Err(Error::Limit { .. })), "case {index} gave {outcome:?}");
    }
    assert_eq!(Batch::mixed(gpu, &[3 << 30])?.count(), 1);
    let past_memory = Stencil::Box27.triplets_of_rows::<f32>(1000, 0..159_072_863);
    assert!(matches!(past_memory, Err(Error::OutOfHostMemory { .. })));
    Ok(())
}
