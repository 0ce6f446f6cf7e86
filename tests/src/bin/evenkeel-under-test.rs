//! The shipped offline tool. Cargo builds for a package's tests only that package's binaries, so it is named again here.

fn main() -> std::process::ExitCode {
    evenkeel::main(&evenkeel_sim::systems::shipped())
}
