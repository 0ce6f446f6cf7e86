//! The shipped offline tool. Cargo builds for a package's tests only that package's binaries, so it is named again here.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    evenkeel::main(&evenkeel_sim::systems::shipped())
}
