//! The `_async` forms outside a browser. `scripts/test-browser` tests them inside one.

use std::ops::ControlFlow;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use lanework::io::Triplets;
use lanework::lattice::{Axis, Lattice, Model, Particle, Reaction, Simulation};
use lanework::solve::{Cg, DefectCorrection, Fgmres, Jacobi, Lsqr, Method, NullSpace, Solver};
use lanework::sparse::{Assembly, Csr, Format, Matrix, Stencil};
use lanework::{Array, Operator, Result};

use crate::support::gpu;

/// Nothing polls the device or wakes the task here, so a future that relied on that would fail.
#[track_caller]
fn at_first_poll<T>(work: impl Future<Output = Result<T>>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome.unwrap(),
        Poll::Pending => panic!("the future waited for something else to poll the device"),
    }
}

#[track_caller]
fn assert_near(found: &Array<f64>, expected: &[f64], what: &str) {
    let found = found.to_vec().unwrap();
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6), "{what}: {found:?}");
}

#[test]
fn matrices_are_built() {
    at_first_poll(async {
        // [[1, 2], [0, 4]]
        let (columns, values) = (gpu().upload(&[1, 0, 1])?, gpu().upload(&[2.0, 1.0, 4.0])?);
        let a = Csr::from_arrays_async(2, &gpu().upload(&[0, 2, 3])?, &columns, &values).await?;
        let assembled = Assembly::new_async(2, 2, &gpu().upload(&[0, 0, 1])?, &columns).await?.matrix(&values)?;
        let expected = Triplets::from_entries(2, 2, [(0, 0, 1.0), (0, 1, 2.0), (1, 1, 4.0)])?;
        assert_eq!(assembled.to_triplets_async().await?, expected);
        assert_eq!(a.inverse_diagonal_async().await?.to_vec()?, [1.0, 0.25]);

        let operators: [(Box<dyn Operator<f64>>, _); 5] = [
            (Box::new(Csr::identity_async(gpu(), 2).await?), [1.0, 10.0]),
            (Box::new(a.transpose_async().await?), [1.0, 42.0]),
            (Box::new(a.adjoint_async().await?), [1.0, 42.0]),
            (Box::new(Matrix::new_async(&a, Format::Sell).await?), [21.0, 40.0]),
            (Box::new(a.into_format_async(Format::Dia).await?), [21.0, 40.0]),
        ];
        for (operator, expected) in operators {
            let (x, mut y, mut rec) = (gpu().upload(&[1.0, 10.0])?, gpu().zeros(2)?, gpu().record());
            operator.apply(&mut rec, x.view(), y.view_mut())?;
            rec.submit()?;
            assert_eq!(y.to_vec()?, expected);
        }
        Ok(())
    });
}

#[test]
fn every_solver_finds_x() {
    at_first_poll(async {
        let (host, x) = (Stencil::Poisson2d.triplets::<f64>(3)?, [3.0, -1.0, 4.0, 1.0, -5.0, 9.0, 2.0, -6.0, 5.0]);
        let mut b = [0.0; 9];
        host.iter().for_each(|(row, column, value)| b[row] += value * x[column]);
        let (a, b) = (Csr::new(gpu(), &host)?, gpu().upload(&b)?);
        let jacobi = Jacobi::new_async(&a).await?;
        let inner = Solver::new(Method::CHEBYSHEV, &a).into_preconditioner_async(gpu()).await?;
        let square = Method::ALL.iter().filter(|&&method| method != Method::LSQR);
        let others = [Lsqr::new(&a, &a).into(), Fgmres::new(&a).precondition(&inner).into()];
        for mut solver in square.map(|&method| Solver::new(method, &a).precondition(&jacobi)).chain(others) {
            let mut found = gpu().zeros(9)?;
            let report = solver.solve_async(&b, &mut found).await?;
            assert_near(&found, &x, report.method);
        }
        let mut found = gpu().zeros(9)?;
        DefectCorrection::new(&a, Cg::new(&a.rounded::<f32>()?)).solve_async(&b, &mut found).await?;
        assert_near(&found, &x, "defect correction");

        let a = Csr::new(gpu(), &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[1.0, -1.0, -1.0, 1.0])?)?;
        let (constants, mut found) = (NullSpace::new_async(2, &gpu().upload(&[3.0, 3.0])?).await?, gpu().zeros(2)?);
        Cg::new(&a).null_space(&constants).solve_async(&gpu().upload(&[3.0, -1.0])?, &mut found).await?;
        assert_near(&found, &[1.0, -1.0], "a null space");
        Ok(())
    });
}

/// A turns into B at once, and neither moves.
fn converting() -> Result<Simulation> {
    let mut model = Model::on(Lattice::new([2, 3, 4], 1e-7)?);
    model.add_species("A", 0.0)?;
    model.add_species("B", 0.0)?;
    model.add_reaction(Reaction::new("A -> B", 50.0))?;
    model.place_at("A", 3, [1, 2, 3])?;
    model.set_timestep(0.25)?;
    Simulation::builder().start(gpu(), &model)
}

#[test]
fn a_simulation_is_advanced_read_and_changed() {
    at_first_poll(async {
        let mut simulation = converting()?;
        simulation.advance_async(1.0).await?;
        assert_eq!(simulation.particles_async(..).await?, [Particle::new(0, [1, 2, 3], 1); 3]);
        simulation.set_particles_async(&[Particle::new(0, [0, 1, 0], 0)]).await?;
        assert_eq!(simulation.counts_async().await?.totals(0), Some(vec![1, 0]));
        assert_eq!(simulation.sample_async(0.5, 2).await?[1].totals(0), Some(vec![0, 1]));
        assert_eq!(simulation.profile_async(0, Axis::Y).await?, [[0, 0], [0, 1], [0, 0]]);
        Ok(())
    });
}

#[test]
fn a_hook_may_yield_and_a_run_that_is_dropped_there_can_go_on() {
    let mut simulation = converting().unwrap();
    let hook = async |simulation: &mut Simulation| {
        if simulation.time() == 2.0 { std::future::pending().await } else { Ok(ControlFlow::Continue(())) }
    };
    assert!(pin!(simulation.run_async(9.0, 1.0, hook)).poll(&mut Context::from_waker(Waker::noop())).is_pending());
    assert_eq!(simulation.time(), 2.0);
    assert_eq!(simulation.sample(1.0, 1).unwrap()[0].totals(0), Some(vec![0, 3]));
}
