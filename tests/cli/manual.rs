//! The README and the manual: their command lines run, their links lead somewhere, and their Rust is among the doctests.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = Path::new(ROOT).join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// Each page's path and text.
fn pages() -> Vec<(PathBuf, String)> {
    let paths = ["", "docs", "docs/guide", "docs/reference"].into_iter().flat_map(|folder| files_in(folder, "md"));
    paths.map(|path| (path.clone(), read_to_string(path).unwrap().replace("\r\n", "\n"))).collect()
}

/// A page's lines outside its blocks of code.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("\n```").step_by(2).flat_map(str::lines)
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')).collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    if wanted.is_empty() {
        return target.exists();
    }
    read_to_string(target).is_ok_and(|text| prose(&text).any(|line| line.starts_with('#') && anchor(line) == wanted))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let links = prose(&text).flat_map(|line| line.split("](").skip(1)).map(|rest| rest.split(')').next().unwrap());
        let lost = links.filter(|link| !link.contains("://") && !leads_somewhere(&path, link));
        broken.extend(lost.map(|link| format!("{}: {link}", path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_with_rust_is_among_the_doctests() {
    let listed = read_to_string(Path::new(ROOT).join("src/manual.rs")).unwrap();
    for (path, text) in pages() {
        let name = path.strip_prefix(ROOT).unwrap().to_str().unwrap().replace('\\', "/");
        // tests/browser builds that page's example for wasm32.
        let is_compiled = listed.contains(&format!("{name:?}")) || name == "docs/guide/browser.md";
        assert!(is_compiled || !text.contains("```rust"), "src/manual.rs lacks {name}");
        assert!(!text.contains("```rust,ignore"), "{name} has Rust that is never compiled");
    }
}

/// The blocks of a page that are marked `sh tested` run in order, in a folder that has only the example models.
#[cfg(unix)]
#[test]
fn the_marked_command_lines_succeed() {
    let programs = Path::new(env!("CARGO_BIN_EXE_lanework")).parent().unwrap();
    let search_path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut tested = 0;
    for (path, text) in pages() {
        let blocks = text.split("```sh tested\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let script: String = blocks.collect();
        if script.is_empty() {
            continue;
        }
        let folder = crate::support::Folder::new();
        std::fs::create_dir(folder.path("examples")).unwrap();
        for model in files_in("examples", "toml") {
            std::fs::copy(&model, folder.path("examples").join(model.file_name().unwrap())).unwrap();
        }
        let mut shell = std::process::Command::new("sh");
        shell.args(["-exc", &script]).current_dir(folder.path("")).env("PATH", &search_path);
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{}:\n{}", path.display(), String::from_utf8_lossy(&output.stderr));
        tested += 1;
    }
    assert!(tested > 0);
}
