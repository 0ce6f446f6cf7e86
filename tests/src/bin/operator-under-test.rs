//! The shipped operator. Cargo builds for a package's tests only that package's binaries, so it is named again here.

fn main() -> std::process::ExitCode {
    evenkeel_operator::main(&evenkeel_core::controllers::shipped())
}
