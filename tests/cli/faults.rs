//! The command loses no file: to a disk that fills, a signal in the middle of a write, or its own output. It also needs little memory.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Output, Stdio};

use crate::support::{Folder, Run};

/// Runs the command in a shell that has first done `setting`.
fn run_after(folder: &Folder, setting: &str, arguments: &str) -> Output {
    let script = format!("{setting}; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_lanework")]).output().unwrap()
}

fn contents(folder: &Folder) -> BTreeMap<String, Vec<u8>> {
    let entries = std::fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap());
    entries.map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())).collect()
}

/// Each command's output is over 1 KiB, and the later ones read what the earlier wrote.
const WRITERS: [(&str, &str); 8] = [
    ("matrix convert poisson2d:30 -o a.mtx", "a.mtx"),
    ("matrix multiply a.mtx a.mtx -o square.npz", "square.npz"),
    ("solve a.mtx --method cg --precond none -o x.npy", "x.npy"),
    ("matrix apply a.mtx x.npy -o y.txt", "y.txt"),
    ("array sort x.npy -o sorted.npy", "sorted.npy"),
    ("bits multiply a.mtx a.mtx --semiring boolean -o reach.png", "reach.png"),
    ("matrix spy a.mtx --size 1000 -o spy.png", "spy.png"),
    ("bzip2 -kf a.mtx", "a.mtx.bz2"),
];

#[test]
fn a_full_disk_or_a_kill_in_the_middle_of_a_write_leaves_earlier_files_whole() {
    let folder = Folder::new();
    for (arguments, output) in WRITERS {
        let first = folder.run(arguments);
        assert_eq!(first.status, 0, "{arguments}: {}", first.stderr);
        let before = contents(&folder);

        // Past the limit, a write fails if its signal is ignored. Otherwise the signal ends the process.
        let full = Run::from(run_after(&folder, "trap '' XFSZ; ulimit -f 1", &format!("{arguments} --json")));
        assert!(full.status == 1 && full.stderr.contains(output), "{arguments}: {}, {}", full.status, full.stderr);
        let status = if arguments.starts_with("bzip2") { "failed" } else { "disk_full" };
        assert_eq!(full.json(1)["status"], status, "{arguments}");
        assert!(contents(&folder) == before, "{arguments} changed the folder");

        assert!(run_after(&folder, "ulimit -c 0; ulimit -f 1", arguments).status.signal().is_some(), "{arguments}");
        let after = contents(&folder);
        assert!(before.iter().all(|(name, bytes)| after.get(name) == Some(bytes)), "{arguments} changed a file");
    }
}

#[test]
fn a_simulation_that_fills_the_disk_says_so_whichever_file_it_is_writing() {
    let folder = Folder::new();
    folder.write("decay.toml", "species.A.count = 100\n[[reaction]]\nequation = 'A ->'\nrate = '0.5 /s'");
    for (options, output) in [("--replicates 1000", "counts.csv"), ("--lm", "results.lm"), ("", "counts.png")] {
        let arguments = format!("simulate decay.toml -o out --overwrite --duration 1 --interval 1 --json {options}");
        let full = Run::from(run_after(&folder, "trap '' XFSZ; ulimit -f 2", &arguments));
        assert!(full.stderr.contains(output), "{options}: {}", full.stderr);
        assert_eq!(full.json(1)["status"], "disk_full", "{options}");
    }
}

#[test]
fn no_command_writes_over_its_input_by_any_path_or_link() {
    let folder = Folder::with_cases(&["io09_integer"]);
    lanework::io::write_array(folder.path("x.npy"), &[1.0, 2.0]).unwrap();
    std::os::unix::fs::symlink("x.npy", folder.path("soft.npy")).unwrap();
    std::fs::hard_link(folder.path("io09.mtx"), folder.path("hard.mtx")).unwrap();
    let before = contents(&folder);
    for arguments in [
        "array sort x.npy -o ./x.npy",
        "array sort soft.npy --indices x.npy",
        "solve io09.mtx x.npy -o soft.npy",
        "solve io09.mtx --null-space x.npy -o x.npy",
        "solve io09.mtx -o hard.mtx",
        "eigen io09.mtx -o hard.mtx",
        "matrix apply io09.mtx x.npy -o x.npy",
        "matrix convert hard.mtx -o io09.mtx",
        "matrix multiply poisson2d:2 io09.mtx -o io09.mtx",
        "bits convert io09.mtx -o hard.mtx",
        "bits solve io09.mtx x.npy -o soft.npy",
    ] {
        let run = folder.run(arguments);
        assert!(run.status == 2 && run.stderr.contains("would replace the input"), "{arguments}: {}", run.stderr);
    }
    assert!(contents(&folder) == before);
}

/// The input is a pipe that stays open, so the draft waits for it.
#[test]
fn an_interrupt_leaves_no_draft() {
    for (name, signal) in [("INT", 2), ("TERM", 15)] {
        let folder = Folder::new();
        assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
        let names = || std::fs::read_dir(folder.path("")).unwrap().count();
        let mut command = folder.command("bzip2 -fk pipe");
        // A shell that starts the tests in the background has them ignore SIGINT.
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let _writer = std::fs::File::options().write(true).open(folder.path("pipe")).unwrap();
        while names() < 2 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
        assert_eq!((child.wait().unwrap().signal(), names()), (Some(signal), 1));
    }
}

#[test]
fn data_for_a_closed_output_is_a_failure() {
    let folder = Folder::new();
    folder.write("empty", "");
    let run = Run::from(run_after(&folder, "exec >&-", "bzip2 -c empty"));
    assert!(run.status == 1 && run.stderr.contains("standard output is closed"), "{}", run.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn a_tiny_file_that_declares_a_huge_size_is_refused_at_once_within_a_gibibyte() {
    let folder = Folder::new();
    let header = "%%MatrixMarket matrix";
    folder.write("wide.mtx", &format!("{header} coordinate real general\n2000000000 2000000000 1\n1 1 1\n"));
    folder.write("long.mtx", &format!("{header} coordinate real general\n9 9 4000000000\n1 1 1\n"));
    folder.write("dense.mtx", &format!("{header} array real general\n60000 60000\n1\n"));
    folder.write("code.alist", "2000000000 2000000000\n3 6\n");
    folder.write("bits.jcf", "2000000000 2000000000 2\n1\n\n-1\n");
    folder.write("a.gr", "p sp 300000 1\na 1 2 3\n");
    folder.write("a.graph", "2000000000 0\n");
    folder.write("a.qc", "1 1 300000\n0\n");
    folder.write("a.dem", "repeat 50000000 {\nerror(0.1) D0\nshift_detectors 1\n}\n");
    folder.write("flat.mtx", &format!("{header} coordinate real general\n1 40000000 1\n1 1 1\n"));
    let model = |side: u32, count: u32| {
        format!(
            "lattice = {{ size = {:?}, spacing = '32 nm' }}\nrun.duration = '1 s'\nspecies.A.count = {count}\n",
            [side; 3]
        )
    };
    folder.write("cell.toml", &model(60_000, 1));
    folder.write("ball.toml", &(model(1200, 1) + "region.ball.sphere.radius = '1 um'"));
    folder.write("full.toml", &model(130, 2_000_000_000));
    folder.write("site.toml", &model(1, 1));
    let npy = "{'descr': '<f8', 'fortran_order': False, 'shape': (400000000,), }\n";
    std::fs::write(folder.path("x.npy"), [b"\x93NUMPY\x01\x00", &[npy.len() as u8, 0][..], npy.as_bytes()].concat())
        .unwrap();
    folder.write("long.rua", "title\n3 1 1 1\nRUA 2000000000 2000000000 2000000000 0\n(1I2) (1I2) (1F4.1)\n 1\n");
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    std::fs::write(folder.path("long.petsc"), words(&[1_211_216, 2_000_000_000, 9, 2_000_000_000])).unwrap();
    std::fs::write(folder.path("dense.mat"), words(&[1000, 30_000, 30_000, 0, 4, 0x4100_0000])).unwrap();
    let before = contents(&folder);
    for arguments in [
        "solve long.rua",
        "solve long.petsc",
        "solve dense.mat",
        "solve wide.mtx",
        "solve long.mtx",
        "solve dense.mtx",
        "eigen wide.mtx -k 1",
        "matrix multiply wide.mtx wide.mtx -o c.mtx",
        "matrix apply poisson2d:2 wide.mtx -o y.npy",
        "matrix spy wide.mtx",
        "matrix convert wide.mtx -o a.npz",
        "array sort x.npy",
        "bits rank x.npy",
        "bits convert flat.mtx -o a.txt",
        "bits convert flat.mtx -o a.alist",
        "bits rank wide.mtx",
        "bits rank code.alist",
        "bits rank bits.jcf",
        "bits rank a.gr",
        "bits rank a.graph",
        "bits rank a.qc",
        "bits rank a.dem",
        "simulate cell.toml -o run",
        "simulate ball.toml -o run",
        "simulate full.toml -o run",
        "simulate site.toml -o run --duration 1e15",
        "simulate site.toml -o run --interval 1e-12",
        "simulate site.toml -o run --replicates 1000000000",
    ] {
        // The limit is on processor time, which a busy machine doesn't stretch, and allows for an unoptimised build.
        let run = Run::from(run_after(&folder, "ulimit -d 1048576; ulimit -t 3", arguments));
        assert!(matches!(run.status, 1 | 2) && run.stderr.contains("error: "), "{arguments}: {}", run.stderr);
    }
    assert!(contents(&folder) == before);
}
