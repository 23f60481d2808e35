mod elements;
mod flows;
mod structures;

use lanework::io::Triplets;
use lanework::solve::{Amg, AmgOptions, CoarseLevel, Coarsening, Cycle, Method, NullSpace, Preconditioner, Solver};
use lanework::sparse::{Csr, Stencil};
use lanework::{Complex, Operator, Scalar};

use super::host_residual;
use crate::support::{Random, epsilon, gpu, host_product};

const COARSENINGS: [Coarsening; 2] = [Coarsening::SmoothedAggregation, Coarsening::Classical];

fn options<'a, T: Scalar>() -> AmgOptions<'a, T> {
    AmgOptions::new().coarsest_rows(20)
}

/// The iterations to a residual that the host confirms, for a b in the matrix's range.
#[track_caller]
fn iterations<T: Scalar>(
    matrix: &Triplets<T>,
    amg: &Amg<T>,
    method: Method,
    null_space: Option<&NullSpace<T>>,
) -> usize {
    let b = host_product(matrix, &Random(1).scalars::<T>(matrix.rows()));
    let b: Vec<_> = b.iter().map(|b| T::from_parts(b.re, b.im)).collect();
    let (a, mut x) = (Csr::new(gpu(), matrix).unwrap(), gpu().zeros(b.len()).unwrap());
    let tolerance = (100.0 * epsilon::<T>()).max(1e-8);
    let solver = Solver::new(method, &a).precondition(amg).tolerance(tolerance).max_iterations(150);
    let mut solver = null_space.into_iter().fold(solver, |solver, space| solver.null_space(space));
    let report = solver.solve(&gpu().upload(&b).unwrap(), &mut x).unwrap();
    assert!(host_residual(matrix, &b, &x.to_vec().unwrap()) <= 1.1 * tolerance);
    report.iterations
}

#[track_caller]
fn assert_within<T: Scalar>(most: usize, matrix: &Triplets<T>, options: AmgOptions<'_, T>, method: Method) -> usize {
    let amg = Amg::with(&Csr::new(gpu(), matrix).unwrap(), options).unwrap();
    let taken = iterations(matrix, &amg, method, None);
    assert!(taken <= most && amg.sizes().len() > 2, "{taken} iterations with {:?}", amg.sizes());
    taken
}

/// What multigrid makes of a matrix by itself: its coarsening, and the unknowns of a node.
fn choice(matrix: &Triplets<f64>) -> (Coarsening, usize) {
    let report = Amg::new(&Csr::new(gpu(), matrix).unwrap()).unwrap().report();
    (report.coarsening, report.block)
}

/// Diffusion on a square, with a conductance for each edge from a point along x or y. `is_closed` leaves out the
/// edges to the boundary.
fn diffusion(side: usize, is_closed: bool, conductance: impl Fn(usize, usize, bool) -> f64) -> Triplets<f64> {
    let mut matrix = Triplets::new(side * side, side * side).unwrap();
    for (x, y, along_x) in (0..2 * side * side).map(|edge| (edge / 2 % side, edge / 2 / side, edge % 2 == 0)) {
        let (here, value, at) = (y * side + x, conductance(x, y, along_x), if along_x { x } else { y });
        if at + 1 < side {
            let there = here + if along_x { 1 } else { side };
            let entries = [(here, here, value), (there, there, value), (here, there, -value), (there, here, -value)];
            entries.into_iter().for_each(|(row, column, value)| matrix.push(row, column, value).unwrap());
        }
        if !is_closed && (at == 0 || at + 1 == side) {
            matrix.push(here, here, value).unwrap();
        }
    }
    matrix
}

// Jacobi CG takes over a hundred iterations on each matrix here, and PyAMG's smoothed aggregation about ten on Poisson.

#[test]
fn iterations_barely_grow_with_the_mesh() {
    for coarsening in COARSENINGS {
        let run = |side| {
            assert_within(
                16,
                &Stencil::Poisson2d.triplets::<f64>(side).unwrap(),
                options().coarsening(coarsening),
                Method::CG,
            )
        };
        assert!(run(96) <= run(24) + 4);
        assert_within(14, &Stencil::Box27.triplets::<f64>(14).unwrap(), options().coarsening(coarsening), Method::CG);
    }
}

#[test]
fn w_and_k_cycles_make_up_for_plain_aggregation() {
    let matrix = Stencil::Poisson2d.triplets::<f64>(64).unwrap();
    let plain = |cycle| options().coarsening(Coarsening::PlainAggregation).cycle(cycle);
    let with_v = assert_within(45, &matrix, plain(Cycle::V), Method::CG);
    let with_w = assert_within(with_v - 4, &matrix, plain(Cycle::W), Method::CG);
    assert_within(with_w, &matrix, plain(Cycle::K), Method::FLEXIBLE_CG);
}

#[test]
fn pairs_of_pairs_follow_the_strongest_couplings() {
    let pairwise = || options().coarsening(Coarsening::Pairwise).cycle(Cycle::K);
    for across in [1.0, 1e-3] {
        let matrix = diffusion(40, false, |_, _, along_x| if along_x { 1.0 } else { across });
        assert_within(22, &matrix, pairwise(), Method::FLEXIBLE_CG);
        // A row that is left over joins a pair, so the average aggregate has over four rows.
        let coarse = Amg::with(&Csr::new(gpu(), &matrix).unwrap(), pairwise()).unwrap().sizes()[1].0;
        assert!((260..=400).contains(&coarse), "{coarse}");
    }
}

#[test]
fn coarsening_follows_anisotropy_and_jumps() {
    let stretched = diffusion(40, false, |_, _, along_x| if along_x { 1.0 } else { 1e-3 });
    let chequered = diffusion(40, false, |x, y, _| if (x / 8 + y / 8) % 2 == 0 { 1.0 } else { 1e6 });
    for coarsening in COARSENINGS {
        assert_within(20, &stretched, options().coarsening(coarsening), Method::CG);
        assert_within(25, &chequered, options().coarsening(coarsening), Method::CG);
    }
}

#[test]
fn negative_and_unsymmetric_matrices_solve() {
    let mesh = Stencil::Poisson2d.triplets::<f64>(32).unwrap();
    let changed = |change: fn(usize, usize, f64) -> f64| {
        Triplets::from_entries(
            1024,
            1024,
            mesh.iter().map(|(row, column, value)| (row, column, change(row, column, value))),
        )
    };
    let upwind = changed(|row, column, value| value + f64::from(row == column) - f64::from(row == column + 1)).unwrap();
    for coarsening in COARSENINGS {
        assert_within(15, &changed(|_, _, value| -value).unwrap(), options().coarsening(coarsening), Method::CG);
        assert_within(20, &upwind, options().coarsening(coarsening), Method::GMRES);
    }
}

#[test]
fn a_cycle_is_symmetric_and_the_same_on_every_build() {
    let a = Csr::new(gpu(), &diffusion(20, false, |x, y, _| 1.0 + (x * y % 5) as f64)).unwrap();
    let (u, v) = (Random(1).scalars::<f64>(400), Random(2).scalars::<f64>(400));
    for (cycle, coarsening) in [(Cycle::V, Coarsening::Auto), (Cycle::W, Coarsening::EnergyMinimising)] {
        let apply = |x: &[f64]| {
            let amg = Amg::with(&a, options().cycle(cycle).coarsening(coarsening)).unwrap();
            let (mut y, mut rec) = (gpu().zeros(400).unwrap(), gpu().record());
            amg.apply(&mut rec, gpu().upload(x).unwrap().view(), y.view_mut()).unwrap();
            rec.submit().and_then(|()| y.to_vec()).unwrap()
        };
        let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
        let (of_u, of_v) = (apply(&u), apply(&v));
        assert!((dot(&v, &of_u) - dot(&u, &of_v)).abs() < 1e-11 && dot(&u, &of_u) > 0.0);
        assert_eq!(apply(&u), of_u);
    }
}

#[test]
fn a_closed_domain_solves_with_its_null_space_declared_or_not() {
    let matrix = diffusion(32, true, |_, _, _| 1.0);
    let (a, constant) = (Csr::new(gpu(), &matrix).unwrap(), NullSpace::constant(gpu(), 1024).unwrap());
    for coarsening in COARSENINGS.into_iter().chain([Coarsening::EnergyMinimising]) {
        let amg = Amg::with(&a, options().coarsening(coarsening).null_space(&constant)).unwrap();
        assert!(iterations(&matrix, &amg, Method::CG, Some(&constant)) <= 15);
        assert_within(20, &matrix, options().coarsening(coarsening), Method::CG);
    }
}

#[test]
fn a_complex_matrix_needs_the_near_null_vector_that_its_phases_hide() {
    let mut random = Random(4);
    let phases: Vec<_> = (0..1600).map(|_| Complex::from_polar(1.0, 3.0 * random.unit() as f32)).collect();
    let mesh = Stencil::Poisson2d.triplets::<Complex<f32>>(40).unwrap();
    let turned = mesh.iter().map(|(row, column, value)| (row, column, phases[row] * value * phases[column].conj()));
    let (matrix, phases) = (Triplets::from_entries(1600, 1600, turned).unwrap(), gpu().upload(&phases).unwrap());
    let with = assert_within(10, &matrix, options().near_null_space(&phases), Method::CG);
    assert!(assert_within(150, &matrix, options(), Method::CG) > 2 * with);
}

#[test]
fn a_callers_hierarchy_is_used_as_given() {
    let laplacian = |size: usize, scale: f64| {
        let sides = (1..size).flat_map(|row| [(row, row - 1, -scale), (row - 1, row, -scale)]);
        Triplets::from_entries(size, size, (0..size).map(|row| (row, row, 2.0 * scale)).chain(sides)).unwrap()
    };
    let linear = |coarse: usize| {
        let hats = (0..coarse).flat_map(|at| [(2 * at, at, 0.5), (2 * at + 1, at, 1.0), (2 * at + 2, at, 0.5)]);
        Csr::new(gpu(), &Triplets::from_entries(2 * coarse + 1, coarse, hats).unwrap()).unwrap()
    };
    let levels = |scale| {
        let second = CoarseLevel::new(linear(63)).restriction(linear(63).transpose().unwrap());
        [CoarseLevel::new(linear(127)), second.matrix(Csr::new(gpu(), &laplacian(63, scale)).unwrap())]
    };
    let matrix = laplacian(255, 1.0);
    let amg = Amg::with(&Csr::new(gpu(), &matrix).unwrap(), options().levels(levels(0.25))).unwrap();
    assert_eq!(amg.sizes(), [(255, 763), (127, 379), (63, 187)]);
    let right = iterations(&matrix, &amg, Method::CG, None);
    assert!(right <= 8 && assert_within(150, &matrix, options().levels(levels(25.0)), Method::CG) > 2 * right);
}

#[test]
fn new_values_keep_the_levels_and_the_speed() {
    let (first, second) = (diffusion(32, false, |_, _, _| 1.0), diffusion(32, false, |x, _, _| 1.2f64.powi(x as i32)));
    for coarsening in COARSENINGS.into_iter().chain([Coarsening::EnergyMinimising]) {
        let a = Csr::new(gpu(), &first).unwrap();
        let mut amg = Amg::with(&a, options().coarsening(coarsening)).unwrap();
        let rows = |amg: &Amg<f64>| amg.sizes().iter().map(|size| size.0).collect::<Vec<_>>();
        let before = rows(&amg);
        amg.update(&a.with_values(Csr::new(gpu(), &second).unwrap().values()).unwrap()).unwrap();
        assert_eq!(rows(&amg), before);
        assert!(iterations(&second, &amg, Method::CG, None) <= 16);
    }
}

#[test]
fn a_matrix_that_cannot_coarsen_is_only_smoothed() {
    let size = 70_000;
    let spokes = (1..size).flat_map(|row| [(row, row, 2.0), (0, row, -1.0), (row, 0, -1.0)]);
    let star = Triplets::from_entries(size, size, spokes.chain([(0, 0, size as f64)])).unwrap();
    let amg = Amg::new(&Csr::new(gpu(), &star).unwrap()).unwrap();
    assert_eq!(amg.sizes(), [(size, 3 * size - 2)]);
    assert!(iterations(&star, &amg, Method::CG, None) <= 3);
}

/// Launches count for nothing here, as they do beside the finest level of a large problem.
#[test]
fn the_default_cycle_visits_a_level_twice_where_that_is_cheap() {
    let (gpu, matrix) =
        (crate::support::open(lanework::Gpu::builder()), Stencil::Poisson2d.triplets::<f64>(64).unwrap());
    lanework::internals::retune(&gpu, &[("MULTIGRID_VISIT_ENTRIES", 0)]);
    let (a, b) = (Csr::new(&gpu, &matrix).unwrap(), Random(2).scalars::<f64>(matrix.rows()));
    // Each further visit brings the cycle M nearer to the inverse from below, and so raises bᵀ M b.
    let [v, default, w] = [options().cycle(Cycle::V), options(), options().cycle(Cycle::W)].map(|options| {
        let (amg, mut x) = (Amg::with(&a, options.coarsest_rows(4)).unwrap(), gpu.zeros(b.len()).unwrap());
        let mut rec = gpu.record();
        amg.apply(&mut rec, gpu.upload(&b).unwrap().view(), x.view_mut()).unwrap();
        rec.submit().unwrap();
        x.to_vec().unwrap().iter().zip(&b).map(|(x, b)| x * b).sum::<f64>()
    });
    assert!(v < default && default < w, "{v}, {default}, {w}");
}
