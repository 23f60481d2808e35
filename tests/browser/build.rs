//! Takes the example out of docs/guide/browser.md, so that the tests can run it.

use std::path::Path;
use std::{env, fs};

const PAGE: &str = "../../docs/guide/browser.md";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={PAGE}");
    let page = fs::read_to_string(PAGE)?;
    let example = page.split("```").find_map(|block| block.strip_prefix("rust")).ok_or("the page has no example")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("example.rs"), example)?)
}
