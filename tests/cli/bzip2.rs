//! `lanework bzip2`. Each run that reaches the device compiles its kernels, so runs take several files.

use std::fs::{self, File};
use std::io::Read;
use std::time::{Duration, SystemTime};

use crate::support::{Folder, assert_transcript};

fn pack(plain: &str) -> Vec<u8> {
    let mut packed = Vec::new();
    ::bzip2::read::BzEncoder::new(plain.as_bytes(), ::bzip2::Compression::best()).read_to_end(&mut packed).unwrap();
    packed
}

fn unpack(packed: &[u8]) -> String {
    std::io::read_to_string(::bzip2::read::MultiBzDecoder::new(packed)).unwrap()
}

fn folder_with(files: &[(&str, &[u8])]) -> Folder {
    let folder = Folder::new();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path(name), bytes).unwrap());
    folder
}

fn names(folder: &Folder) -> String {
    let entries = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(entries);
    names.sort();
    names.join(" ")
}

#[test]
fn compressing_replaces_files_keeps_their_times_and_plain_mode_and_overwrites_nothing() {
    let folder = folder_with(&[("a.txt", b"first"), ("b", b"second"), ("b.bz2", b"precious")]);
    let (file, time) = (File::options().write(true).open(folder.path("a.txt")).unwrap(), Duration::from_secs(1 << 30));
    file.set_modified(SystemTime::UNIX_EPOCH + time).unwrap();
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o751)).unwrap();
    let before = file.metadata().unwrap();
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o6751)).unwrap();
    drop(file);

    let json = folder.run("bzip2 --json -d -9 -z3 b missing a.txt").json(1);
    assert_eq!(json["files"][2]["read"], 5);
    assert_eq!(names(&folder), "a.txt.bz2 b b.bz2");
    assert_eq!(fs::read(folder.path("b.bz2")).unwrap(), b"precious");
    let (packed, after) =
        (fs::read(folder.path("a.txt.bz2")).unwrap(), fs::metadata(folder.path("a.txt.bz2")).unwrap());
    assert_eq!((&packed[..4], unpack(&packed).as_str()), (&b"BZh3"[..], "first"));
    assert_eq!((after.permissions(), after.modified().unwrap()), (before.permissions(), before.modified().unwrap()));
}

#[test]
fn decompressing_names_its_outputs_and_loses_nothing_to_a_fault() {
    let (good, mut damaged) = (pack("good"), pack("damaged"));
    damaged[11] ^= 1;
    let garbage = [&good[..], b"garbage"].concat();
    let files = [("a.bz2", &good), ("b.tbz", &good), ("c", &good), ("d.bz2", &damaged), ("e.bz2", &garbage)];
    let folder = folder_with(&files.map(|(name, bytes)| (name, &bytes[..])));
    folder.write("a", "old");
    let run = folder.run("bzip2 --decompress -fv a.bz2 b.tbz c d.bz2 e.bz2");
    assert_eq!((run.status, names(&folder).as_str()), (2, "a b.tar c.out d.bz2 e e.bz2"), "{}", run.stderr);
    assert!(["a", "b.tar", "c.out", "e"].iter().all(|name| fs::read(folder.path(name)).unwrap() == b"good"));
    insta::assert_snapshot!(run.stderr[run.stderr.find("a.bz2").unwrap()..]);
}

/// Empty streams never reach a kernel.
#[test]
fn flags_choose_the_level_and_where_the_output_goes() {
    let folder = folder_with(&[("empty", b""), ("none.bz2", &pack("")), ("text", b"as it is")]);
    for (flags, header) in
        [("-c", "BZh9"), ("--fast --stdout", "BZh1"), ("-1c --best", "BZh9"), ("-9 -c5 -5", "BZh5"), ("-sc", "BZh2")]
    {
        let output = folder.command(&format!("bzip2 {flags} empty")).output().unwrap();
        assert_eq!((&output.stdout[..4], unpack(&output.stdout).as_str()), (header.as_bytes(), ""), "{flags}");
    }
    assert_eq!(folder.run("bzip2 -dcf none.bz2 text").stdout, "as it is");
    assert_eq!(folder.run("bzip2 -dqt none.bz2").status, 0);
    assert_eq!(folder.run("bzip2 --keep -- empty").status, 0);
    assert_eq!(names(&folder), "empty empty.bz2 none.bz2 text");
}

#[test]
fn the_variables_and_the_flags_of_other_compressors_are_taken() {
    let folder = folder_with(&[("empty", b"")]);
    let mut command = folder.command("bzip2 -q -n 4 -p2 empty");
    let run = crate::support::Run::from(command.env("BZIP2", "-k  -9").env("BZIP", "-3").output().unwrap());
    assert_eq!((run.status, names(&folder).as_str()), (0, "empty empty.bz2"), "{}", run.stderr);
    assert!(!run.stderr.contains("note") && fs::read(folder.path("empty.bz2")).unwrap().starts_with(b"BZh3"));
    assert!(folder.run("bzip2 -L").stdout.contains("MIT OR Apache-2.0"));
    assert_eq!((folder.run("bzip2 -df empty").status, names(&folder).as_str()), (2, "empty empty.bz2"));
}

#[test]
fn errors_name_the_file_and_have_the_exit_statuses_of_bzip2() {
    let folder = folder_with(&[("text", b"plain"), ("cut.bz2", &pack("")[..9]), ("empty.bz2", b"")]);
    fs::create_dir(folder.path("folder")).unwrap();
    assert_transcript!(folder.transcript(&[
        "bzip2 --nonsense",
        "bzip2 missing folder cut.bz2",
        "bzip2 -t text cut.bz2 empty.bz2",
        "bzip2 -d",
        "bzip2 --json -c text",
        "bzip2 --device-budget 1MiB text",
        "bzip2 --help",
    ]));
    assert_eq!(names(&folder), "cut.bz2 empty.bz2 folder text");
}

#[cfg(unix)]
#[test]
fn links_are_left_alone_without_force() {
    let folder = folder_with(&[("file", b"")]);
    std::os::unix::fs::symlink("file", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("file"), folder.path("hard")).unwrap();
    assert_eq!((folder.run("bzip2 soft hard").status, names(&folder).as_str()), (1, "file hard soft"));
    assert_eq!((folder.run("bzip2 -f soft hard").status, names(&folder).as_str()), (0, "file hard.bz2 soft.bz2"));
}

#[cfg(target_os = "linux")]
#[test]
fn tar_can_use_it_in_both_directions() {
    let folder = folder_with(&[("note", b"through tar")]);
    let tar = |arguments: &[&str]| {
        let (mut tar, program) =
            (std::process::Command::new("tar"), format!("'{}' bzip2", env!("CARGO_BIN_EXE_lanework")));
        let output = tar.current_dir(folder.path("")).args(["-I", &program]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    tar(&["-cf", "notes.tbz", "note"]);
    assert!(unpack(&fs::read(folder.path("notes.tbz")).unwrap()).contains("through tar"));
    assert_eq!(tar(&["-xOf", "notes.tbz"]), b"through tar");
}
