//! The offline tool, with the systems that evenkeel ships.

fn main() -> std::process::ExitCode {
    evenkeel::main(&evenkeel_sim::systems::shipped())
}
