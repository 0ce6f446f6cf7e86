//! The offline tool, with the systems that evenkeel ships.

// A simulation is mostly small allocations. The operator keeps the system's allocator, which holds less memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    evenkeel::main(&evenkeel_sim::systems::shipped())
}
