//! The Rust half of the page. It computes pictures, and `page.js` shows them. `scripts/serve-web` builds and serves it.

mod heat;
mod spirals;

use lanework::Gpu;
use wasm_bindgen::prelude::*;

/// The visitor's GPU.
#[wasm_bindgen]
pub struct Device(Gpu);

#[wasm_bindgen]
impl Device {
    /// Fails if the browser has no WebGPU.
    pub async fn open() -> Result<Device, JsError> {
        Ok(Self(Gpu::builder().open_async().await?))
    }
}
