//! Embeds the files under `shaders/` that the features need, so that a shader can name another by its path.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(folder: &Path, prefix: &str, found: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if path.is_dir() {
            collect(&path, &format!("{prefix}{stem}/"), found)?;
        } else if path.extension().is_some_and(|extension| extension == "wgsl") {
            found.push((format!("{prefix}{stem}"), path));
        }
    }
    Ok(())
}

/// A family's folder has the name of its feature.
fn is_needed(shader: &str) -> bool {
    let feature = match shader.split('/').next().unwrap_or_default() {
        "gpu" | "lib" | "scalar" => return true,
        family => family,
    };
    env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let mut found = Vec::new();
    collect(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("shaders"), "", &mut found)?;
    found.retain(|(name, _)| is_needed(name));
    found.sort();
    let mut table = String::from("&[\n");
    for (name, path) in found {
        writeln!(table, "({name:?}, include_str!({path:?})),")?;
    }
    table.push(']');
    fs::write(Path::new(&env::var("OUT_DIR")?).join("shaders.rs"), table)?;
    Ok(())
}
