//! The preconditioners that only compose operators: polynomials and blocks.

use lanework::io::Triplets;
use lanework::solve::{
    BlockForm, Blocks, Gmres, Ilu, Minres, Polynomial, PolynomialOptions, Preconditioner, Preconditioning, Schwarz,
    SchwarzOptions,
};
use lanework::sparse::Csr;
use lanework::{Complex, Operator, Recorder, Result, View, ViewMut};

use super::{convection, run_method};
use crate::support::{assert_close, gpu};

fn applied(operator: &dyn Operator<f64>, x: &[f64]) -> Vec<f64> {
    let (x, mut y, mut rec) =
        (gpu().upload(x).unwrap(), gpu().upload(&vec![f64::NAN; x.len()]).unwrap(), gpu().record());
    operator.apply(&mut rec, x.view(), y.view_mut()).unwrap();
    rec.submit().unwrap();
    y.to_vec().unwrap()
}

/// A matrix from its rows, without its zeros.
fn matrix<const N: usize>(rows: [[f64; N]; N]) -> Csr<f64> {
    let entries = (0..N * N).map(|index| (index / N, index % N, rows[index / N][index % N]));
    Csr::new(gpu(), &Triplets::from_entries(N, N, entries.filter(|entry| entry.2 != 0.0)).unwrap()).unwrap()
}

fn exact(_: usize, block: &Csr<f64>) -> Result<Box<dyn Operator<f64>>> {
    Preconditioning::Inverse.build(block)
}

/// A user's preconditioner that submits work while it is applied.
struct Flushing(Ilu<f64>);

impl Operator<f64> for Flushing {
    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn columns(&self) -> usize {
        self.0.columns()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, f64>, y: ViewMut<'_, f64>) -> Result<()> {
        rec.flush()?;
        self.0.apply(rec, x, y)?;
        rec.flush()
    }
}

impl Preconditioner<f64> for Flushing {
    fn update(&mut self, matrix: &Csr<f64>) -> Result<()> {
        self.0.update(matrix)
    }
}

#[test]
fn schwarz_takes_a_local_preconditioner_that_flushes() {
    // Each block reaches the whole matrix, whose ILU(0) is exact, and it maps (1, 2) to (4, 5).
    let (a, options) = (matrix([[2.0, 1.0], [1.0, 2.0]]), SchwarzOptions::new().block_rows(1).restricted(true));
    let schwarz = Schwarz::with(&a, options, |blocks| Ilu::new(blocks).map(Flushing)).unwrap();
    assert_close(&applied(&schwarz, &[4.0, 5.0]), [(1.0.into(), 1e-14), (2.0.into(), 1e-14)], "the solution");
}

#[test]
fn a_polynomial_has_its_closed_form_on_an_eigenvector_also_after_an_update() {
    // D⁻¹A has the eigenvalue 3/2 for (1, 1), where the result is (1 − q(3/2)) / 3 for the residual's polynomial q.
    let a = matrix([[2.0, 1.0], [1.0, 2.0]]);
    let third_chebyshev = |t: f64| 4.0 * t.powi(3) - 3.0 * t;
    for (options, left) in [
        (PolynomialOptions::neumann(0), -0.5),
        (PolynomialOptions::neumann(3), 0.0625),
        (PolynomialOptions::chebyshev_on(2, 0.4..=2.0), third_chebyshev(-0.3 / 0.8) / third_chebyshev(1.2 / 0.8)),
    ] {
        let mut polynomial = Polynomial::with(&a, options).unwrap();
        assert_close(&applied(&polynomial, &[1.0; 2]), [(((1.0 - left) / 3.0).into(), 1e-14); 2], "as built");
        polynomial.update(&a.with_values(&gpu().upload(&[4.0, 2.0, 2.0, 4.0]).unwrap()).unwrap()).unwrap();
        assert_close(&applied(&polynomial, &[1.0; 2]), [(((1.0 - left) / 6.0).into(), 1e-14); 2], "updated");
    }
}

#[test]
fn chebyshevs_polynomial_with_estimated_bounds_saves_most_iterations() {
    let (triplets, b) = convection::<Complex<f32>>(Complex::new(0.0, 0.05), 1e20);
    let polynomial = Polynomial::new(&Csr::new(gpu(), &triplets).unwrap()).unwrap();
    let [plain, preconditioned] = [None, Some(&polynomial as &dyn Operator<_>)].map(|preconditioner| {
        let guess = [Complex::ZERO; 400];
        run_method(lanework::solve::Method::CG, (&triplets, preconditioner), (&b, &guess), |cg| cg.tolerance(1e-4)).0
    });
    assert!(
        preconditioned.relative_residual <= 1e-4 && 3 * preconditioned.iterations < plain.iterations,
        "{preconditioned}"
    );
}

#[test]
fn each_block_form_solves_with_its_part_of_the_matrix() {
    let a = matrix([[2.0, 1.0, 1.0, 0.0], [1.0, 3.0, 0.0, 2.0], [1.0, 0.0, 4.0, 1.0], [0.0, 1.0, 2.0, 5.0]]);
    // Each is the form's part of A times (1, 2, 3, 4).
    for (form, b) in [
        (BlockForm::Diagonal, [4.0, 7.0, 12.0, 20.0]),
        (BlockForm::Lower, [4.0, 7.0, 13.0, 28.0]),
        (BlockForm::Upper, [7.0, 15.0, 16.0, 20.0]),
    ] {
        let mut blocks = Blocks::new(&a, &[2, 1, 0, 1], form, exact).unwrap();
        assert_close(&applied(&blocks, &b), [1.0, 2.0, 3.0, 4.0].map(|value| (value.into(), 1e-14)), "as built");
        let halved: Vec<_> = a.values().to_vec().unwrap().iter().map(|value| value / 2.0).collect();
        blocks.update(&a.with_values(&gpu().upload(&halved).unwrap()).unwrap()).unwrap();
        assert_close(&applied(&blocks, &b), [2.0, 4.0, 6.0, 8.0].map(|value| (value.into(), 1e-14)), "updated");
    }
    let error = Blocks::new(&a, &[2, 1], BlockForm::Lower, exact).unwrap_err();
    insta::assert_snapshot!(error, @"the fields have 3 rows in all, but the matrix is 4 x 4");
}

#[test]
fn an_update_from_another_pattern_is_refused_and_changes_nothing() {
    let a = matrix([[2.0, 1.0], [1.0, 2.0]]);
    let built: [Box<dyn Preconditioner<f64>>; 2] = [
        Box::new(Polynomial::with(&a, PolynomialOptions::neumann(0)).unwrap()),
        Box::new(Blocks::new(&a, &[1, 1], BlockForm::Diagonal, exact).unwrap()),
    ];
    for mut preconditioner in built {
        let outcome = preconditioner.update(&matrix([[4.0, 0.0], [0.0, 4.0]]));
        assert!(matches!(outcome, Err(lanework::Error::InvalidArgument { .. })));
        assert_eq!(applied(&preconditioner, &[2.0, 4.0]), [1.0, 2.0]);
    }
}

#[test]
fn an_exact_schur_complement_leaves_three_iterations_or_two() {
    // After Murphy, Golub and Wathen (2000). K is diagonal, so the approximation is exact.
    let a = matrix([
        [2.0, 0.0, 0.0, 1.0, 0.0],
        [0.0, 3.0, 0.0, 1.0, 2.0],
        [0.0, 0.0, 7.0, 0.0, 1.0],
        [1.0, 1.0, 0.0, 0.0, 0.0],
        [0.0, 2.0, 1.0, 0.0, 0.0],
    ]);
    let (b, zeros) = (gpu().upload(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap(), || gpu().zeros(5).unwrap());
    let blocks = |form| Blocks::saddle_point(&a, 3, form, exact).unwrap();
    assert_eq!(
        Minres::new(&a).precondition(&blocks(BlockForm::Diagonal)).solve(&b, &mut zeros()).unwrap().iterations,
        3
    );
    for form in [BlockForm::Lower, BlockForm::Upper] {
        assert_eq!(Gmres::new(&a).precondition(&blocks(form)).solve(&b, &mut zeros()).unwrap().iterations, 2);
    }
}
