//! `lanework solve`.

use lanework::Complex;

use crate::support::{Folder, assert_close, assert_transcript};

#[test]
fn reports_say_how_the_solve_went() {
    assert_transcript!(Folder::with_cases(&["io07_hermitian"]).transcript(&[
        "solve poisson2d:4 -o x.npy --precision f64",
        "solve poisson2d:4 --precision f32 --precond none --json",
        "solve io07.mtx --tol 1e-10 --precision f64",
        "solve poisson2d:46 --max-iter 3 --precision f64 --json",
    ]));
}

#[test]
fn errors_name_the_cause_and_the_way_out_and_write_nothing() {
    let folder = Folder::with_cases(&["io09_integer", "sv04_breakdown", "sv07_nan_value"]);
    folder.write("b.txt", "1\n0\n");
    folder.write("infinite.txt", "1\n-inf\n");
    assert_transcript!(folder.transcript(&[
        "solve sv07.mtx -o x.npy --json",
        "solve sv04.mtx infinite.txt",
        "solve sv04.mtx b.txt -o x.npy --method cg",
        "solve sv04.mtx --precond jacobi --method cg",
        "solve io09.mtx --method gmres",
        "solve io09.mtx --precision mixed",
        "solve poisson2d:2 b.txt",
        "solve poisson3d:500 --limit memory_bytes=1MiB",
        "solve missing.mtx -o results/x.npy",
        "solve poisson2d:2 --tol -1e-8",
        "solve poisson2d:2 --method cholesky",
        "solve poisson2d:2 --restart 5",
        "solve poisson2d:2 --method chebyshev --bounds -1,1",
        "solve poisson2d:2 --precond saddle-point",
        "solve poisson2d:2 --plot history.pdf",
        "solve poisson2d:40 --method lu --limit binding_bytes=1MiB",
    ]));
    assert!(!folder.path("x.npy").exists());
}

#[test]
fn a_method_for_symmetric_matrices_that_fails_on_another_names_an_entry() {
    let folder = Folder::with_cases(&[]);
    let entries = "3 3 6\n1 1 1\n1 2 5\n2 2 1\n2 3 -4\n3 1 7\n3 3 1\n";
    folder.write("a.mtx", &format!("%%MatrixMarket matrix coordinate real general\n{entries}"));
    for (method, is_named) in [("cg", true), ("minres", true), ("gmres", false)] {
        let transcript = folder.transcript(&[&format!("solve a.mtx --method {method} --max-iter 1")]);
        let cause = "a.mtx is not symmetric: entry (0, 1), counting from 0, is 5.0 and (1, 0) is 0.0";
        assert!(transcript.contains("[exit status 1]") && transcript.contains(cause) == is_named, "{transcript}");
    }
}

#[test]
fn the_solution_of_a_given_right_hand_side_is_written() {
    let folder = Folder::with_cases(&["io05_symmetric_diagonal"]);
    folder.write("b.txt", "2\n4\n10\n");
    for (precision, tolerance) in [("f64", 1e-8), ("f32", 1e-5)] {
        let json = folder.run(&format!("solve io05.mtx b.txt -o x.mtx --precision {precision} --json")).json(0);
        assert_eq!(json["tolerance"], tolerance);
        assert!(json["relative_residual"].as_f64().unwrap() <= tolerance);
        assert_close(&folder.vector::<f64>("x.mtx"), &[1.0, 2.0, 3.0], 10.0 * tolerance);
    }
}

#[test]
fn without_a_right_hand_side_each_generator_solves_to_ones() {
    let folder = Folder::new();
    for (generator, rows) in [("poisson2d:7", 49), ("poisson3d:5", 125), ("stencil27:4", 64)] {
        folder.run(&format!("solve {generator} -o x.txt --json")).json(0);
        assert_close(&folder.vector::<f64>("x.txt"), &vec![1.0; rows], 1e-6);
    }
}

#[test]
fn a_complex_right_hand_side_makes_a_real_system_complex() {
    let folder = Folder::with_cases(&["io05_symmetric_diagonal"]);
    folder.write("b.txt", "2+4j\n4-1j\n10\n");
    folder.run("solve io05.mtx b.txt -o x.npy --json").json(0);
    assert_close(&folder.vector("x.npy"), &[Complex::new(1.0, 1.0), 2.0.into(), 3.0.into()], 1e-7);
}

#[test]
fn a_zero_diagonal_turns_the_automatic_preconditioner_off() {
    let folder = Folder::with_cases(&["io08_pattern"]);
    assert_eq!(folder.run("solve io08.mtx --method gmres --json").json(0)["preconditioner"], "none");
}

#[test]
fn methods_and_preconditioners_are_reached_by_name_with_their_settings() {
    let folder = Folder::new();
    for (method, preconditioner, flags) in [
        ("gmres", "ilu1", "--precond ILU1 --restart 5"),
        ("bicgstab", "ilum", "--precond ilum"),
        ("idr", "neumann", "--precond neumann --shadows 2"),
        ("chebyshev", "none", "--precond none --bounds 0.3,8"),
        ("fixed-point", "jacobi", "--relaxation 0.9"),
        ("cg", "jacobi", "--precision mixed"),
        ("qr", "qr", ""),
    ] {
        let json = folder.run(&format!("solve poisson2d:6 -o x.txt --method {method} {flags} --json")).json(0);
        assert_eq!([&json["method"], &json["preconditioner"]], [method, preconditioner]);
        assert_close(&folder.vector::<f64>("x.txt"), &[1.0; 36], 1e-6);
    }
}

#[test]
fn a_subdomain_for_each_row_deflates_the_whole_system() {
    let folder = Folder::new();
    let json = folder.run("solve poisson2d:6 -o x.txt --deflate 36 --json").json(0);
    assert!(json["method"] == "cg" && json["preconditioner"] == "jacobi" && json["iterations"] == 1, "{json}");
    assert_close(&folder.vector::<f64>("x.txt"), &[1.0; 36], 1e-10);
}

#[test]
fn a_fallback_is_told_and_drawn() {
    let folder = Folder::new();
    // CG would need an iteration for each point of this line.
    let line: String = (1..=2100).map(|row| format!("{row} {row} 2\n{} {row} -1\n", row + 1)).collect();
    folder.write(
        "line.mtx",
        &format!("%%MatrixMarket matrix coordinate real symmetric\n2101 2101 4201\n{line}2101 2101 2\n"),
    );
    assert_transcript!(folder.transcript(&["solve line.mtx --precision f64 --plot history.svg"]));
    let chart = std::fs::read_to_string(folder.path("history.svg")).unwrap();
    assert!(chart.contains("cg with jacobi") && chart.contains("direct"));
}

#[test]
fn a_tall_matrix_is_fitted_and_a_null_space_is_left_out() {
    let folder = Folder::with_cases(&["sv08_inconsistent"]);
    folder.write("line.mtx", "%%MatrixMarket matrix array real general\n3 2\n1\n1\n1\n0\n1\n2\n");
    folder.write("b.txt", "1\n2\n6\n");
    let json = folder.run("solve line.mtx b.txt -o x.txt --json").json(0);
    assert!(json["method"] == "qr" && json["normal_residual"].as_f64().unwrap() <= 1e-8, "{json}");
    assert_close(&folder.vector::<f64>("x.txt"), &[0.5, 2.5], 1e-9);

    folder.write("twos.txt", "2\n2\n2\n");
    for vector in ["constant", "twos.txt"] {
        let json = folder.run(&format!("solve sv08.mtx b.txt -o x.txt --null-space {vector} --json")).json(0);
        assert!((json["null_part"].as_f64().unwrap() - (27.0f64 / 41.0).sqrt()).abs() < 1e-12);
        assert_close(&folder.vector::<f64>("x.txt"), &[-7.0 / 3.0, -1.0 / 3.0, 8.0 / 3.0], 1e-7);
    }
}

#[test]
fn an_inconsistent_system_fails_and_keeps_the_old_output() {
    let folder = Folder::with_cases(&["sv08_inconsistent"]);
    folder.write("b.txt", "1\n1\n1\n");
    folder.write("x.txt", "7\n");
    let json = folder.run("solve sv08.mtx b.txt -o x.txt --json").json(1);
    assert!(
        json["status"] == "singular" && json["error"].as_str().unwrap().contains("the sources don't balance"),
        "{json}"
    );
    assert_eq!(folder.vector::<f64>("x.txt"), [7.0]);
}

#[test]
fn a_tiny_file_with_billions_of_rows_is_too_large_for_the_device() {
    let folder = Folder::new();
    folder.write("a.mtx", "%%MatrixMarket matrix coordinate real general\n4000000000 4000000000 1\n1 1 1\n");
    folder.write("b.mtx", "%%MatrixMarket matrix coordinate real general\n4000000000 1 1\n1 1 1\n");
    for arguments in ["solve a.mtx", "solve a.mtx b.mtx", "matrix apply a.mtx b.mtx -o y.npy"] {
        assert_eq!(folder.run(&format!("{arguments} --json")).json(1)["status"], "too_large");
    }
}

#[test]
fn bicgstab_and_spike_solve_an_unsymmetric_system() {
    let folder = Folder::new();
    folder.write("a.mtx", "%%MatrixMarket matrix array real general\n3 3\n0\n2\n1\n3\n1\n0\n1\n0\n4\n");
    folder.write("b.txt", "9\n4\n13\n");
    for (method, flags) in [("bicgstab", "--degree 1"), ("spike", "--spike-mode pivoted --no-matching")] {
        let json = folder.run(&format!("solve a.mtx b.txt -o x.txt --method {method} {flags} --json")).json(0);
        assert_eq!(json["method"], method);
        assert_close(&folder.vector::<f64>("x.txt"), &[1.0, 2.0, 3.0], 1e-6);
    }
}

#[test]
fn spike_reports_each_phase_and_says_what_it_dropped() {
    assert_transcript!(Folder::with_cases(&["sv08_inconsistent"]).transcript(&[
        "solve poisson2d:8 --method spike --partitions 2",
        "solve poisson2d:8 --method spike --max-bandwidth 1 --no-scaling --max-iter 1 --json",
        "solve poisson2d:32 --method spike --no-drop-to-fit --limit memory_bytes=512KiB",
        "solve sv08.mtx --method spike --json",
        "solve sv08.mtx --method spike --drop-off 2",
        "solve sv08.mtx --method spike --precond jacobi",
        "solve sv08.mtx --partitions 2",
        "solve sv08.mtx --degree 2",
    ]));
}
