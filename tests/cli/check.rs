use crate::support::Folder;

#[test]
fn every_family_is_checked_and_passes() {
    let report = Folder::new().run("check --json").json(0);
    let cases = report["cases"].as_array().unwrap();
    let mut families = Vec::from_iter(cases.iter().map(|case| case["family"].as_str().unwrap()));
    families.dedup();
    assert_eq!(families, ["arrays", "primitives", "sparse", "solve", "banded", "bits", "compress", "lattice"]);
    assert!(cases.iter().all(|case| case["result"] == "ok" && case["error"].is_null()), "{report}");
    assert!(report["version"] == 1 && report["adapter"]["driver"].is_string(), "{report}");
}

#[test]
fn a_failure_is_a_row_of_the_table_and_does_not_stop_the_others() {
    let folder = Folder::new();
    let report = folder.run("check --limit memory_bytes=1KiB --json").json(1);
    let cases = report["cases"].as_array().unwrap();
    assert!(report["status"] == "check_failed" && cases.len() > 20, "{report}");
    assert!(cases.iter().all(|case| case["result"] == "error" && case["error"].is_string()), "{report}");
    let table = folder.transcript(&["check --limit memory_bytes=1KiB"]);
    assert!(table.lines().any(|row| row.starts_with("bits ") && row.contains("out of device memory")), "{table}");
}
