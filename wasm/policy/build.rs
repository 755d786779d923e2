//! Has the linker drop the padding of each call and address, which is a good part of the module's code.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The option does not go with debug information, which only the release profiles strip.
    let is = |variable, value: &str| std::env::var(variable).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_ARCH", "wasm32") && is("PROFILE", "release") {
        println!("cargo::rustc-link-arg=--compress-relocations");
    }
}
