//! The command on matrices of the SuiteSparse Matrix Collection, against SciPy's answers.

use std::path::PathBuf;

use lanework::Complex;
use serde_json::Value;

use crate::support::{Folder, Run};

/// Runs `lanework COMMAND MATRIX ARGUMENTS --json`, which must succeed.
fn run_on(folder: &Folder, command: &str, name: &str, arguments: &[&str]) -> Value {
    let data = PathBuf::from(std::env::var_os("LANEWORK_DATA").expect("LANEWORK_DATA names the folder of public data"));
    let matrix = data.join(format!("matrices/{name}.mtx")).canonicalize().unwrap();
    Run::from(folder.command(command).arg(matrix).args(arguments).arg("--json").output().unwrap()).json(0)
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn positive_definite_matrices_solve_within_a_tenth_of_scipys_iterations() {
    let counts =
        [("494_bus", 393), ("bcsstk03", 129), ("bcsstk13", 1357), ("gr_30_30", 41), ("Journals", 16), ("mhd1280b", 45)];
    for (name, expected) in counts {
        let json = run_on(&Folder::new(), "solve", name, &[]);
        assert!(json["relative_residual"].as_f64().unwrap() <= 1e-8, "{name}: {json}");
        assert!(json["iterations"].as_u64().unwrap().abs_diff(expected) * 10 <= expected, "{name}: {json}");
    }
}

#[test]
#[ignore = "needs LANEWORK_DATA"]
fn each_matrix_has_scipys_entry_count_and_product() {
    // The entries, and the norm of A x with x[i] = 1 + i mod 7.
    let answers = [
        ("494_bus", 1666, 9.243463591688e4),
        ("bcsstk03", 640, 1.329139597595e12),
        ("bcsstk13", 83883, 1.584670162474e13),
        ("gr_30_30", 7744, 5.285357130791e2),
        ("Journals", 12068, 1.171572919043e6),
        ("mhd1280b", 22778, 6.119539539382e2),
        ("young1c", 4089, 1.235759606226e4),
        ("olm1000", 3996, 2.797381063564e6),
        ("sherman5", 20793, 3.360695270411e4),
        ("cryg2500", 12349, 6.566498255951e4),
        ("west0067", 294, 7.730958522168e1),
        ("west0479", 1910, 3.990281857095e6),
        ("bayer10", 94926, 1.117786734704e5),
        ("adder_dcop_05", 11097, 2.948811740862e1),
        ("hangGlider_2", 14754, 5.482473788159e4),
        ("plskz362", 1760, 1.895050918756e1),
        ("bcspwr10", 21842, 1.306334566641e3),
        ("ca-GrQc", 28980, 2.799649263747e3),
        ("rajat01", 43250, 9.138551198084e3),
        ("zenios", 27191, 9.053740399327e1),
        ("lp_e226", 2768, 1.496386626857e4),
        ("well1033", 4732, 8.691082318014e1),
    ];
    let folder = Folder::new();
    for (name, entries, expected) in answers {
        let info = run_on(&folder, "matrix info", name, &[]);
        assert_eq!(info["entries"], entries, "{name}");
        let x: String = (0..info["columns"].as_u64().unwrap()).map(|index| format!("{}\n", 1 + index % 7)).collect();
        folder.write("x.txt", &x);
        run_on(&folder, "matrix apply", name, &["x.txt", "-o", "y.npy"]);
        let norm = folder.vector::<Complex<f64>>("y.npy").iter().map(Complex::norm_sqr).sum::<f64>().sqrt();
        assert!((norm / expected - 1.0).abs() < 1e-11, "{name}: {norm:e} is not {expected:e}");
    }
}
