//! Cargo does not know that the example scenarios are compiled in.

fn main() {
    println!("cargo::rerun-if-changed=scenarios");
}
