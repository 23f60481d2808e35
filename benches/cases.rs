//! `cargo bench [-- ARGUMENTS]` is `lanework bench [ARGUMENTS]`.

use std::process::{Command, ExitCode};

fn main() -> std::io::Result<ExitCode> {
    let (from_cargo, arguments): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument == "--bench");
    // `cargo test --benches` runs this too, without `--bench`.
    let arguments = if from_cargo.is_empty() { vec!["--list".to_owned()] } else { arguments };
    let status = Command::new(env!("CARGO_BIN_EXE_lanework")).arg("bench").args(arguments).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
