//! `bindgen MODULE FOLDER` writes a module's JavaScript bindings.
//!
//! `wasm-bindgen-cli` does the same, but its build includes a test runner with an HTTP server and TLS.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        bail!("usage: bindgen MODULE FOLDER");
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.generate(folder)
}
