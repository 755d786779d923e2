//! The checked-in header is what cbindgen makes of the source.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).expect("cbindgen's settings");
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs")).generate();
    let mut generated = Vec::new();
    bindings.expect("the source parses").write(&mut generated);
    let generated = String::from_utf8(generated).expect("the header is UTF-8");

    let header = root.join("include/reckon.h");
    if env::var_os("RECKON_UPDATE").is_some() {
        fs::write(&header, &generated).expect("the header is writable");
    }
    assert_eq!(fs::read_to_string(header).expect("the header"), generated, "`make header` brings it up to date");
}
