//! What the writers put on disk, and what they refuse.

use std::fs;

use lanework::Complex;
use lanework::io::{self, Field, Layout, MatrixWriter, Symmetry, Triplets};

use crate::support::with_path;

fn two_by_two<T: lanework::Scalar>(values: [T; 4]) -> Triplets<T> {
    Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &values).unwrap()
}

fn written<T: lanework::Scalar>(writer: MatrixWriter, matrix: &Triplets<T>) -> String {
    with_path("a.mtx", |path| writer.write(path, matrix).map(|()| fs::read_to_string(path).unwrap()).unwrap())
}

#[test]
fn files_have_the_text_that_the_format_prescribes() {
    let symmetric = MatrixWriter::new().symmetry(Symmetry::Hermitian);
    assert_eq!(
        written(symmetric.clone().field(Field::Integer), &two_by_two([4.0, -1.0, -1.0, 1e16])),
        "%%MatrixMarket matrix coordinate integer symmetric\n2 2 3\n1 1 4\n2 1 -1\n2 2 10000000000000000\n"
    );
    let z = Complex::<f32>::new;
    assert_eq!(
        written(symmetric.layout(Layout::Array), &two_by_two([z(1.0, 0.0), z(0.1, 2.0), z(0.1, -2.0), z(3.0, 0.0)])),
        "%%MatrixMarket matrix array complex hermitian\n2 2\n1.0 0.0\n0.1 -2.0\n3.0 0.0\n"
    );
    with_path("x.TXT", |path| {
        io::write_vector(path, &[z(0.1, -2.0), z(0.0, 3.0)]).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "0.1-2.0j\n0.0+3.0j\n");
    });
}

#[test]
fn a_kind_that_would_lose_data_is_refused_and_the_old_file_stays() {
    let z = Complex::<f64>::new;
    let matrix = two_by_two([z(1.0, 0.0), z(0.5, 0.0), z(2.0, 0.0), z(1.0, 1.0)]);
    let writer = MatrixWriter::new;
    for (writer, cause) in [
        (writer().field(Field::Real), "`real` would change entry (1, 1)"),
        (writer().field(Field::Integer), "`integer` would change entry (0, 1)"),
        (writer().field(Field::Pattern), "`pattern` would change entry (0, 1)"),
        (writer().symmetry(Symmetry::Symmetric), "`symmetric` would change entry (0, 1)"),
        (writer().symmetry(Symmetry::SkewSymmetric), "`skew-symmetric` would change entry (0, 0)"),
        (writer().field(Field::Pattern).layout(Layout::Array), "a pattern has no values"),
    ] {
        with_path("a.mtx", |path| {
            fs::write(path, "old").unwrap();
            let error = writer.write(path, &matrix).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(fs::read_to_string(path).unwrap(), "old");
        });
    }
}

#[test]
fn a_path_that_cannot_be_written_is_known_beforehand() {
    with_path("", |folder| {
        fs::create_dir(folder.join("folder.npy")).unwrap();
        for (name, cause) in [
            ("x.xlsx", "must end in .npy"),
            ("x", "must end in .npy"),
            ("x.gz", "must end in .npy"),
            ("missing/x.npy", "does not exist"),
            ("folder.npy", "names a folder"),
        ] {
            let error = io::check_vector_path(folder.join(name)).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(io::write_vector(folder.join(name), &[1.0]).unwrap_err().to_string(), error);
        }
        io::check_vector_path(folder.join("x.npy")).unwrap();
        assert_eq!(folder.read_dir().unwrap().count(), 1, "checking leaves no file behind");
    });
}

#[cfg(unix)]
#[test]
fn a_new_file_has_ordinary_permissions_and_a_replaced_one_keeps_its_mode_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    with_path("x.txt", |path| {
        let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
        let (ordinary, link) = (path.with_file_name("ordinary"), path.with_file_name("link.txt"));
        fs::write(&ordinary, "").unwrap();
        io::write_vector(path, &[1.0]).unwrap();
        assert_eq!(mode(path), mode(&ordinary));

        fs::set_permissions(path, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(path, &link).unwrap();
        io::write_vector(&link, &[2.0]).unwrap();
        assert_eq!((mode(path), fs::read_to_string(path).unwrap().as_str()), (0o640, "2.0\n"));
        assert!(link.is_symlink());
    });
}

#[test]
fn a_vector_longer_than_one_wave_of_lines_keeps_its_order() {
    let values: Vec<f32> = (0..270_000).map(|index| index as f32).collect();
    with_path("x.mtx", |path| {
        io::write_vector(path, &values).unwrap();
        assert!(io::read_vector::<f32>(path).unwrap() == values);
    });
}
