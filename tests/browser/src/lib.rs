//! Tests that run in a page. `run.js` loads this module in Chromium, and calls each test at each tier.

mod banded;
mod bits;
mod compress;
mod dense;
mod faults;
mod grouping;
mod lattice;
mod primitives;
mod runtime;
mod sizes;
mod solve;
mod sparse;
mod support;
mod unsupported;

use lanework::Gpu;
use wasm_bindgen::prelude::*;

use support::Test;

fn tests() -> impl Iterator<Item = &'static Test> {
    [
        runtime::TESTS,
        primitives::TESTS,
        grouping::TESTS,
        dense::TESTS,
        sparse::TESTS,
        solve::TESTS,
        banded::TESTS,
        bits::TESTS,
        compress::TESTS,
        lattice::TESTS,
        unsupported::TESTS,
        faults::TESTS,
        sizes::TESTS,
    ]
    .into_iter()
    .flatten()
}

#[wasm_bindgen]
extern "C" {
    /// A panic leaves the test's promise unsettled, so the page hears of it through this.
    #[wasm_bindgen(js_name = reportPanic)]
    fn report_panic(message: &str);
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report_panic(&panic.to_string())));
}

/// The name of every test.
#[wasm_bindgen]
pub fn names() -> Vec<String> {
    tests().map(|test| test.name().to_owned()).collect()
}

/// A device that tests share, so that each kernel is compiled once.
#[wasm_bindgen]
pub struct Device(Gpu);

#[wasm_bindgen]
impl Device {
    /// Opens the tier of this name, or with `"default"` the one that a program gets if it names none.
    pub async fn open(tier: &str) -> Result<Device, JsError> {
        let options = if tier == "default" { Gpu::builder() } else { Gpu::builder().tier(tier.parse()?) };
        Ok(Self(support::open(options).await?))
    }

    /// Runs one test.
    pub async fn run(&self, name: &str) -> Result<(), JsError> {
        let test = tests().find(|test| test.name() == name).ok_or_else(|| JsError::new("there is no such test"))?;
        Ok((test.run)(&self.0).await?)
    }
}
