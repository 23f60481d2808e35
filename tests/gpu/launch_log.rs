//! Notes which test launches which kernel, in the file that `LANEWORK_LAUNCH_LOG` names.
//!
//! Each line is `TEST KERNEL subgroups` or `TEST KERNEL plain`. `.ci/run` picks from it the tests to repeat at other
//! subgroup widths and on GL. A file beside it, with the extension `kernels`, lists the kernels of the registry.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use lanework::internals::{Program, kernels, watch_launches};

struct Log {
    file: File,
    written: HashSet<String>,
}

static LOG: LazyLock<Option<Mutex<Log>>> = LazyLock::new(|| {
    let path = PathBuf::from(std::env::var_os("LANEWORK_LAUNCH_LOG")?);
    let names = kernels().map(|kernel| format!("{}\n", kernel_of(&kernel.variants()[0].to_string())));
    std::fs::write(path.with_extension("kernels"), names.collect::<String>()).unwrap();
    let file = File::options().create(true).append(true).open(path).unwrap();
    Some(Mutex::new(Log { file, written: HashSet::new() }))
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
    // The harness names each test's thread after the test.
    let thread = std::thread::current();
    let (Some(log), Some(test)) = (&*LOG, thread.name()) else { return };
    let kernel = kernel_of(&program.name);
    let lanes = if program.files.contains("lib/subgroup") { "subgroups" } else { "plain" };
    let line = format!("{test} {kernel} {lanes}\n");
    let mut log = log.lock().unwrap();
    if !log.written.contains(&line) {
        log.file.write_all(line.as_bytes()).unwrap();
        log.written.insert(line);
    }
}
