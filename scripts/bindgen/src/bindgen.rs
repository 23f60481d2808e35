//! Does the job of `wasm-bindgen --target web`, whose command takes minutes longer to build.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: bindgen MODULE.wasm FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("module").web(true)?.omit_default_module_path(false).generate(folder)?;
    Ok(())
}
