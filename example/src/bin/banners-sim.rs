//! Runs offline.

fn main() -> std::process::ExitCode {
    evenkeel::main(&[evenkeel_sim::systems::System::new(banners::bundle())])
}
