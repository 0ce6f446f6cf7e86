//! Programs that some tests need.

use std::io::Write;
use std::path::PathBuf;

/// Says that the running test is skipped, past the test runner's capture. Under `CI=true` it fails instead.
pub fn skip(why: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "CI skips nothing, but {why}");
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    writeln!(std::io::stderr(), "\n*** SKIPPED {test}: {why} ***").expect("standard error is open");
}

/// A program on the `PATH`. Without it the test is to return, and has been reported as [skipped](skip).
pub fn program(name: &str) -> Option<PathBuf> {
    which::which(name)
        .inspect_err(|_| skip(&format!("{name} is not on the PATH: install it with your package manager")))
        .ok()
}
