//! Runs in a cluster.

fn main() -> std::process::ExitCode {
    evenkeel_operator::main(&[banners::bundle()])
}
