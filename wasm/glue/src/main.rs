//! The one job that we have for the `wasm-bindgen` command, without building the rest of it.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [module, folder] = arguments.as_slice() else {
        return Err("usage: reckon-glue MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("core").web(true)?;
    bindgen.omit_default_module_path(false).typescript(false).remove_name_section(true).remove_producers_section(true);
    // For a new instance after a trap.
    bindgen.reset_state_function(true);
    Ok(bindgen.generate(folder)?)
}
