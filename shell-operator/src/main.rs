//! The operator, with the controllers that evenkeel ships.

fn main() -> std::process::ExitCode {
    evenkeel_operator::main(&evenkeel_core::controllers::shipped())
}
