//! What a browser cannot do is an error, and neither a panic nor a hang.

use std::io::empty;
use std::ops::ControlFlow;

use lanework::banded::tridiagonal::Tridiagonal;
use lanework::banded::{Band, Factors};
use lanework::bits::{BitMatrix, BitReader, BitWriter, Elimination, HostBitMatrix, Semiring};
use lanework::cluster::{self, Cluster};
use lanework::compress::bzip2::{self, Bzip2};
use lanework::compress::{bwt, suffix_array};
use lanework::lattice::{Amount, Axis, Lattice, Model, Simulation};
use lanework::primitives::hash::Table;
use lanework::solve::{
    Amg, Auto, BlockJacobi, Cg, DefectCorrection, Fsai, GaussSeidel, Ic, Ilu, Jacobi, Lobpcg, NullSpace, Polynomial,
    Preconditioner, Schwarz, SchwarzOptions, Spai, Spike, Which,
};
use lanework::sparse::{Assembly, Csr, Format, Matrix, Region, Stencil, Triangle, Triangular};
use lanework::{Adapter, Error, Gpu, Result, dense, io};

use crate::support::tests;

tests![
    waits_and_threads_are_refused,
    blocking_sparse_calls_are_refused,
    blocking_solvers_are_refused,
    eliminations_and_bzip2_are_refused,
    a_refused_call_leaves_a_simulation_as_it_was,
    files_are_refused,
];

macro_rules! assert_unsupported {
    ($($call:expr),* $(,)?) => {$(
        match $call.map(drop) {
            Err(Error::Unsupported { .. }) => {}
            other => panic!("{} gave {other:?}", stringify!($call)),
        }
    )*};
}

async fn waits_and_threads_are_refused(gpu: &Gpu) -> Result<()> {
    let (array, mut table, mut rec) = (gpu.upload(&[1u32, 2])?, Table::new(gpu, 4)?, gpu.record());
    let (receipt, timing) = (table.insert(&mut rec, &array, &array)?, rec.timed(|_| Ok(()))?);
    assert!(Adapter::list().is_empty());
    assert_unsupported![rec.wait()];
    rec.submit()?;
    assert_unsupported![
        Gpu::open(),
        gpu.wait(),
        receipt.wait(),
        timing.wait(),
        table.check(),
        array.to_vec(),
        array.read_into(&mut [0; 2]),
        array.read()?.wait(),
        cluster::on_threads(2, |_| Ok(())),
        Cluster::alone().open(&Gpu::builder()),
    ];
    assert_eq!(Cluster::alone().all_gather(&[7u32])?, [[7]]);
    assert_eq!(array.read()?.await?, [1, 2]);
    Ok(())
}

async fn blocking_sparse_calls_are_refused(gpu: &Gpu) -> Result<()> {
    let (a, order) = (Csr::<f32>::new(gpu, &Stencil::Poisson2d.triplets(2)?)?, gpu.upload(&[3, 2, 1, 0])?);
    let coo = Matrix::new_async(&a, Format::Coo).await?;
    assert_unsupported![
        Csr::<f32>::identity(gpu, 4),
        Csr::from_arrays(4, a.offsets(), a.column_indices(), a.values()),
        Assembly::new(4, 4, &order, &order),
        Matrix::new(&a, Format::Ell),
        coo.to_csr(),
        coo.convert(Format::Ell),
        a.to_triplets(),
        a.transpose(),
        a.adjoint(),
        a.inverse_diagonal(),
        a.add(1.0, 1.0, &Csr::identity_async(gpu, 4).await?),
        a.multiply(&a),
        a.region(Region::Lower),
        a.filter(a.column_indices()),
        a.submatrix(..2, ..),
        a.select(&order, &order),
        a.permute(&order),
        a.drop_small(1.5),
        a.gershgorin_bounds(),
        a.find_non_finite(),
        a.colouring(),
        a.independent_set(),
        Triangular::new(&a, Triangle::Lower),
        Triangular::approximate(&a, Triangle::Lower, 2),
        a.into_format(Format::Csr),
    ];
    Ok(())
}

async fn blocking_solvers_are_refused(gpu: &Gpu) -> Result<()> {
    let host = Stencil::Poisson2d.triplets::<f32>(2)?;
    let (a, b, mut x) = (Csr::new(gpu, &host)?, gpu.upload(&[1.0, 2.0, 3.0, 4.0])?, gpu.zeros(4)?);
    let spread = cluster::Matrix::new(&Cluster::alone(), gpu, &host)?;
    assert_unsupported![
        Cg::new(&a).solve(&b, &mut x),
        Cg::new(&a).into_preconditioner(gpu),
        DefectCorrection::new(&a, Cg::new(&a)).solve(&b, &mut x),
        Auto::new(&a).solve(&b, &mut x),
        Lobpcg::new(&a, 1, Which::Smallest).solve(&mut x),
        NullSpace::new(4, &b),
        Jacobi::new(&a),
        Jacobi::new_async(&a).await?.update(&a),
        GaussSeidel::new(&a),
        Ilu::new(&a),
        Ic::new(&a),
        Fsai::new(&a),
        Spai::new(&a),
        BlockJacobi::new(&a, 2),
        Polynomial::new(&a),
        Schwarz::with(&a, SchwarzOptions::new(), Jacobi::new),
        Amg::new(&a),
        Spike::new(gpu, &host),
        Factors::new(&Band::new(gpu, &host)?),
        Tridiagonal::new(&b, &b, &b).solve(&b, &mut x),
        dense::Lu::new(2, &b),
        dense::Qr::new(2, 2, &b),
        dense::Inverse::new(2, &b),
        Cg::new(&spread).solve(&b, &mut x),
    ];
    assert_eq!(x.read()?.await?, [0.0; 4]);
    Ok(())
}

async fn eliminations_and_bzip2_are_refused(gpu: &Gpu) -> Result<()> {
    let a = BitMatrix::new(gpu, &HostBitMatrix::from_words(2, 2, &[0b11, 0b10])?)?;
    let text = gpu.upload(b"banana")?;
    assert_unsupported![
        a.to_host(),
        a.count_ones(),
        a.equals(&a),
        a.first_diagonal_one(),
        Elimination::new().rank(&a),
        Elimination::new().echelon(&a),
        Elimination::new().reduced_echelon(&a),
        Elimination::new().pluq(&a),
        Elimination::new().null_space(&a),
        Elimination::new().inverse(&a),
        Elimination::new().solve(&a, &a),
        Elimination::new().solve_triangular(&a, lanework::bits::Triangle::Upper, &a),
        suffix_array(&text, &mut gpu.zeros(6)?),
        bwt::forward(&text, &mut gpu.zeros(6)?),
        bzip2::compress(gpu, b"banana"),
        bzip2::decompress(gpu, b"BZh9", 100),
        Bzip2::compress(gpu, 1).reader(empty()),
        Bzip2::compress(gpu, 1).writer(Vec::new()),
        Bzip2::compress(gpu, 1).copy(empty(), Vec::new()).map_err(|error| error.downcast().expect("it is lanework's")),
    ];
    Ok(())
}

async fn a_refused_call_leaves_a_simulation_as_it_was(gpu: &Gpu) -> Result<()> {
    let mut model = Model::on(Lattice::new([4; 3], 1e-7)?);
    model.add_species("A", 1e-14)?;
    model.place("A", Amount::Count(10), &[])?;
    let mut simulation = Simulation::builder().start(gpu, &model)?;
    assert_unsupported![
        simulation.advance(1.0),
        simulation.sample(1.0, 2),
        simulation.run(2.0, 1.0, |_| Ok(ControlFlow::Continue(()))),
        simulation.counts(),
        simulation.profile(0, Axis::X),
        simulation.particles(..),
        simulation.set_particles(&[]),
        simulation.save("checkpoint.bin"),
        simulation.restore("checkpoint.bin"),
    ];
    assert_eq!((simulation.time(), simulation.counts_async().await?.totals(0)), (0.0, Some(vec![10])));
    Ok(())
}

async fn files_are_refused(_: &Gpu) -> Result<()> {
    let matrix = Stencil::Poisson2d.triplets::<f32>(2)?;
    assert_unsupported![
        io::read_triplets::<f32>("a.mtx"),
        io::read_vector::<f32>("b.npy"),
        io::Reader::open("a.npz"),
        io::write_triplets("a.mtx", &matrix),
        io::write_triplets("a.npz", &matrix),
        io::write_vector("b.npy", &[1.0f32]),
        io::Spy::new(&[&matrix], 16)?.write("a.png"),
        BitReader::new(Semiring::Gf2).read("a.alist"),
        BitWriter::new().write("a.alist", &HostBitMatrix::zeros(2, 2)?),
    ];
    Ok(())
}
