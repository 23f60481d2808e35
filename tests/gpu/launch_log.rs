//! Notes which test launches which kernel, in the file that `LANEWORK_LAUNCH_LOG` names.
//!
//! Each line is `TEST KERNEL LANES VARIANT`, where the lanes are `subgroups` or `plain`. `.ci/run` picks from it the tests to repeat in
//! the baseline tier, at other subgroup widths and on GL. A file beside it, with the extension `unlaunched`, lists the other kernels of the registry.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use lanework::internals::{Program, kernels, watch_launches};

struct Log {
    file: File,
    written: HashSet<String>,
    unlaunched: BTreeSet<String>,
    unlaunched_path: PathBuf,
}

static LOG: LazyLock<Option<Mutex<Log>>> = LazyLock::new(|| {
    let path = PathBuf::from(std::env::var_os("LANEWORK_LAUNCH_LOG")?);
    let file = File::options().create(true).append(true).open(&path).unwrap();
    let unlaunched = kernels().map(|kernel| kernel_of(&kernel.variants()[0].to_string()).to_owned()).collect();
    let unlaunched_path = path.with_extension("unlaunched");
    Some(Mutex::new(Log { file, written: HashSet::new(), unlaunched, unlaunched_path }))
});

pub fn start() {
    watch_launches(note);
}

thread_local! {
    /// The launches that this thread has recorded.
    pub static LAUNCHES: Cell<usize> = const { Cell::new(0) };
}

fn kernel_of(variant: &str) -> &str {
    variant.split('<').next().unwrap()
}

fn note(program: &Program) {
    LAUNCHES.set(LAUNCHES.get() + 1);
    let Some(log) = &*LOG else { return };
    // A user's own kernel is named for their error messages.
    let kernel = if program.files.contains("gpu/custom") { "gpu/custom" } else { kernel_of(&program.name) };
    let mut log = log.lock().unwrap();
    if log.unlaunched.remove(kernel) {
        let names: String = log.unlaunched.iter().flat_map(|name| [name, "\n"]).collect();
        std::fs::write(&log.unlaunched_path, names).unwrap();
    }
    // The harness names each test's thread after the test.
    let thread = std::thread::current();
    let Some(test) = thread.name() else { return };
    let lanes = if program.files.contains("lib/subgroup") { "subgroups" } else { "plain" };
    let line = format!("{test} {kernel} {lanes} {}\n", program.name.replace(' ', ""));
    if !log.written.contains(&line) {
        log.file.write_all(line.as_bytes()).unwrap();
        log.written.insert(line);
    }
}
