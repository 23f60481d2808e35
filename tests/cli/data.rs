//! The command on matrices of the SuiteSparse Matrix Collection, against SciPy's answers.

use std::path::PathBuf;

use lanework::Complex;
use lanework::io::Triplets;
use serde_json::Value;

use crate::support::{Folder, Run};

fn path_of(name: &str) -> PathBuf {
    let data = PathBuf::from(std::env::var_os("LANEWORK_DATA").expect("LANEWORK_DATA names the folder of public data"));
    data.join(format!("matrices/{name}.mtx")).canonicalize().unwrap()
}

/// Runs `lanework COMMAND MATRIX ARGUMENTS --json`, which must succeed.
fn run_on(folder: &Folder, command: &str, name: &str, arguments: &[&str]) -> Value {
    try_on(folder, command, name, arguments).json(0)
}

fn try_on(folder: &Folder, command: &str, name: &str, arguments: &[&str]) -> Run {
    Run::from(folder.command(command).arg(path_of(name)).args(arguments).arg("--json").output().unwrap())
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn each_matrix_has_scipys_entry_count_and_product() {
    let folder = Folder::new();
    for (name, entries, expected) in include!("../data/public_matrices.rs") {
        let info = run_on(&folder, "matrix info", name, &[]);
        assert_eq!(info["entries"], entries, "{name}");
        let x: String = (0..info["columns"].as_u64().unwrap()).map(|index| format!("{}\n", 1 + index % 7)).collect();
        folder.write("x.txt", &x);
        run_on(&folder, "matrix apply", name, &["x.txt", "-o", "y.npy"]);
        let norm = folder.vector::<Complex<f64>>("y.npy").iter().map(Complex::norm_sqr).sum::<f64>().sqrt();
        assert!((norm / expected - 1.0).abs() < 1e-11, "{name}: {norm:e} is not {expected:e}");
    }
}

const SOLVABLE: &str = "494_bus bcsstk03 bcsstk13 gr_30_30 Journals mhd1280b young1c olm1000 sherman5 cryg2500 west0067 \
                        west0479 adder_dcop_05 hangGlider_2 plskz362 bayer10";

/// Checks on the host that `x.npy` solves for b = A · 1.
fn assert_solved(folder: &Folder, name: &str) {
    let (matrix, x) = (lanework::io::read_triplets(path_of(name)).unwrap(), folder.vector::<Complex<f64>>("x.npy"));
    let mut rows = vec![[Complex::<f64>::ZERO; 2]; x.len()];
    for (row, column, value) in Triplets::<Complex<f64>>::iter(&matrix) {
        rows[row] = [rows[row][0] + value, rows[row][1] + value * (1.0 - x[column])];
    }
    let [b, residual] = [0, 1].map(|which| rows.iter().map(|row| row[which].norm_sqr()).sum::<f64>().sqrt());
    assert!(residual <= 1.0001e-8 * b, "{name}: {:e}", residual / b);
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn every_solvable_matrix_is_solved_with_no_flags() {
    let folder = Folder::new();
    for name in SOLVABLE.split(' ') {
        run_on(&folder, "solve -o x.npy", name, &[]);
        assert_solved(&folder, name);
    }
}

/// The bounds are a few times the residuals of SciPy's `splu`.
#[test]
#[ignore = "needs LANEWORK_DATA"]
fn ill_conditioned_matrices_are_solved_as_well_as_superlu_does_and_a_singular_one_says_so() {
    let folder = Folder::new();
    let solve = |name: &str| {
        let hard = path_of("494_bus").with_file_name("../hard");
        let files = [format!("{name}.mtx.gz"), format!("{name}-b.npy")].map(|file| hard.join(file));
        Run::from(folder.command("solve --json").args(files).output().unwrap())
    };
    for (name, bound) in [("reorientation_1", 2e-7), ("ex10hs", 2e-7), ("nnc1374", 1e-5), ("bayer03", 1e-7)] {
        let json = solve(name).json(0);
        assert!(json["relative_residual"].as_f64().unwrap() < bound, "{name}: {json}");
        assert!(json["backward_error"].as_f64().unwrap() < 1e-14, "{name}: {json}");
    }
    assert_eq!(solve("mhd3200a").json(1)["status"], "singular");
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn eigenvalues_are_those_of_lapack() {
    for (name, which, lapack) in [
        ("494_bus", "smallest", [1.242_237_513_511e-2, 7.914_878_951_893e-2]),
        ("bcsstk03", "largest", [1.997_344_948_213e11, 1.997_344_948_213e11]),
        ("hangGlider_2", "smallest", [-2_890.746_479_508, -2_870.101_058_852]),
    ] {
        let json = run_on(&Folder::new(), "eigen -k 2", name, &["--which", which]);
        for (index, expected) in lapack.into_iter().enumerate() {
            assert!((json["values"][index].as_f64().unwrap() / expected - 1.0).abs() < 1e-8, "{name}: {json}");
        }
    }
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn spike_solves_every_solvable_matrix() {
    let folder = Folder::new();
    // Without flags, bayer10 ends with SPIKE too, and its band is the slowest by far.
    for name in SOLVABLE.split(' ').filter(|&name| name != "bayer10") {
        let run = try_on(&folder, "solve --method spike --no-drop-to-fit -o x.npy", name, &[]);
        assert!(run.json(0)["iterations"].as_u64().unwrap() <= 3, "{name}: {}", run.stdout);
        assert_solved(&folder, name);
    }
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn spike_refuses_every_singular_matrix() {
    for name in ["bcspwr10", "ca-GrQc", "rajat01", "zenios"] {
        assert_eq!(try_on(&Folder::new(), "solve --method spike", name, &[]).json(1)["status"], "singular", "{name}");
    }
}
