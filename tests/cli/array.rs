//! `lanework array`.

use lanework::io::{Reader, write_array};
use lanework::{Number, f16};
use serde_json::json;

use crate::support::{Folder, assert_transcript};

impl Folder {
    fn save<T: Number>(&self, name: &str, values: &[T]) {
        write_array(self.path(name), values).unwrap();
    }

    /// Fails unless the file has the dtype `T`.
    fn load<T: Number>(&self, name: &str) -> Vec<T> {
        Reader::open(self.path(name)).unwrap().array().unwrap()
    }

    /// An npy file made by hand.
    fn save_raw(&self, name: &str, descr: &str, shape: &str, data: &[u8]) {
        let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n");
        let length = (header.len() as u16).to_le_bytes();
        std::fs::write(self.path(name), [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data].concat()).unwrap();
    }
}

#[test]
fn wrapping_keeps_every_dtype() {
    fn check<T: Number + TryFrom<i8>>(dtype: &str) {
        let numbers = |numbers: [i8; 3]| numbers.map(|number| T::try_from(number).ok().unwrap());
        let folder = Folder::new();
        folder.save("in.npy", &numbers([3, 1, 4]));
        assert_eq!(folder.run("array scan in.npy --wrap -o out.npy --json").json(0)["dtype"], dtype);
        assert_eq!(folder.load::<T>("out.npy"), numbers([3, 4, 8]));
    }
    check::<i8>("int8");
    check::<i16>("int16");
    check::<i32>("int32");
    check::<i64>("int64");
    check::<u8>("uint8");
    check::<u16>("uint16");
    check::<u32>("uint32");
    check::<u64>("uint64");
    check::<f32>("float32");
    check::<f64>("float64");
}

#[test]
fn sums_and_products_widen_as_numpys_do_and_never_overflow_unseen() {
    let folder = Folder::new();
    let value = |arguments: &str, status| folder.run(&format!("array reduce {arguments} --json")).json(status);
    folder.save("bytes.npy", &[200u8, 100]);
    assert_eq!([&value("bytes.npy", 0)["value"], &value("bytes.npy --wrap", 0)["value"]], [300, 44]);
    folder.save("signed.npy", &[-128i8, 127, 127]);
    folder.run("array scan signed.npy --op product -o out.npy --json").json(0);
    assert_eq!(folder.load::<i64>("out.npy"), [-128, -16_256, -2_064_512]);

    // Only the results must fit, and not what lies between.
    folder.save("edge.npy", &[i64::MAX, 1, -1]);
    assert_eq!(value("edge.npy", 0)["value"], i64::MAX);
    let json = folder.run("array scan edge.npy -o none.npy --json").json(1);
    assert!(json["status"] == "overflow" && json["error"].to_string().contains("at element 1"), "{json}");
    folder.save("factors.npy", &[1u64 << 32, 1 << 32]);
    assert_eq!(value("factors.npy --op product", 1)["status"], "overflow");
    assert!(!folder.path("none.npy").exists());
}

#[test]
fn booleans_are_counted_and_halves_are_added_in_single_precision() {
    let folder = Folder::new();
    folder.save_raw("mask.npy", "|b1", "(300,)", &[[1; 299].as_slice(), &[0]].concat());
    assert_eq!(folder.run("array reduce mask.npy --json").json(0)["value"], 299);
    assert_eq!(folder.run("array reduce mask.npy --op and --json").json(0)["value"], false);
    // In float16 itself, 2048 + 1 is 2048.
    let halves = |values: &[f32]| Vec::from_iter(values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()));
    folder.save_raw("half.npy", "<f2", "(3,)", &halves(&[2048.0, 1.0, 1.0]));
    let json = folder.run("array reduce half.npy -o out.npy --json").json(0);
    assert_eq!((&json["value"], &json["output_dtype"]), (&json!(2050.0), &json!("float16")));
    assert_eq!(folder.vector::<f32>("out.npy"), [2050.0]);
    folder.save_raw("large.npy", "<f2", "(2,)", &halves(&[60_000.0; 2]));
    assert_eq!(folder.run("array reduce large.npy --json").json(1)["status"], "overflow");
}

#[test]
fn integers_of_64_bits_are_exact_in_either_byte_order() {
    let folder = Folder::new();
    folder.save_raw("big.npy", ">i8", "(2, 1)", &[(i64::MIN + 2).to_be_bytes(), 1i64.to_be_bytes()].concat());
    folder.save("little.npy", &[u64::MAX - 2, 1]);
    assert_eq!(folder.run("array reduce big.npy --json -o out.npy").json(0)["value"], i64::MIN + 3);
    assert_eq!(folder.load::<i64>("out.npy"), [i64::MIN + 3]);
    assert_eq!(folder.run("array reduce little.npy --json").json(0)["value"], u64::MAX - 1);
}

#[test]
fn each_operator_gives_its_own_value() {
    let folder = Folder::new();
    folder.save("in.npy", &[12u32, 14, 5]);
    for (op, value) in [("sum", 31), ("product", 840), ("min", 5), ("MAX", 14), ("and", 4), ("or", 15), ("xor", 7)] {
        assert_eq!(folder.run(&format!("array reduce in.npy --json --op {op}")).json(0)["value"], value, "{op}");
    }
}

#[test]
fn values_that_json_lacks_are_strings() {
    let folder = Folder::new();
    let cases = [(f64::INFINITY, json!("Infinity")), (f64::NEG_INFINITY, json!("-Infinity")), (f64::NAN, json!("NaN"))];
    for (value, expected) in cases.into_iter().chain([(0.25, json!(1.25))]) {
        folder.save("in.npy", &[1.0, value]);
        assert_eq!(folder.run("array reduce in.npy --json").json(0)["value"], expected);
    }
}

#[test]
fn a_descending_sort_keeps_ties_in_order() {
    let folder = Folder::new();
    folder.save("in.npy", &[2.0f32, -1.0, 7.5, 2.0]);
    folder.run("array sort in.npy --descending --indices order.npy -o out.npy --json").json(0);
    assert_eq!(folder.load::<f32>("out.npy"), [7.5, 2.0, 2.0, -1.0]);
    assert_eq!(folder.load::<i64>("order.npy"), [2, 0, 3, 1]);
}

#[test]
fn reports_show_the_result() {
    let folder = Folder::new();
    folder.save("few.npy", &[3i32, 3, -1, 3]);
    folder.save("many.npy", &(1..=100).collect::<Vec<i32>>());
    folder.save::<i32>("none.npy", &[]);
    assert_transcript!(folder.transcript(&[
        "array scan many.npy --exclusive",
        "array reduce few.npy --op min",
        "array sort few.npy",
        "array unique few.npy -o out.npy",
        "array unique few.npy --json",
        "array unique none.npy",
        "array sort none.npy --indices order.npy",
        "array reduce none.npy --op product",
    ]));
    assert_eq!(folder.load::<i32>("out.npy"), [3, -1, 3]);
}

#[test]
fn errors_name_the_cause_and_write_nothing() {
    let folder = Folder::new();
    folder.save("real.npy", &[1.0f32]);
    folder.save_raw("complex.npy", "<c8", "(1,)", &[0; 8]);
    folder.save_raw("words.npy", "<U2", "(1,)", &[0; 8]);
    folder.save_raw("table.npy", "|u1", "(2, 3)", &[0; 6]);
    folder.save_raw("short.npy", "<i4", "(3,)", &[0; 9]);
    folder.write("text.npy", "1\n2\n");
    assert_transcript!(folder.transcript(&[
        "array sort complex.npy -o out.npy",
        "array sort words.npy -o out.npy",
        "array scan table.npy -o out.npy",
        "array scan short.npy -o out.npy",
        "array scan text.npy -o out.npy",
        "array scan real.npy --op xor -o out.npy",
        "array reduce real.npy --exclusive",
        "array unique real.npy --indices out.npy",
        "array sort real.npy -o out.npy --indices order.txt",
        "array sort real.npy -o out.npy --indices ./out.npy",
    ]));
    assert!(!folder.path("out.npy").exists());
    let other = Reader::open(folder.path("real.npy")).unwrap().array::<u32>().unwrap_err();
    assert!(other.to_string().ends_with("the dtype is float32, not uint32"), "{other}");
}

#[test]
fn help_lists_the_flags_of_each_operation() {
    assert_transcript!(Folder::new().transcript(&["array --help", "array scan --help", "array sort --help"]));
}
