use proptest::strategy::Strategy;
use proptest::test_runner::{Config, FileFailurePersistence, RngSeed, TestRunner};

/// Runs a property, which fails by panicking, on `cases` inputs from a fixed seed. `PROPTEST_CASES` asks for more.
/// Counterexamples are kept in `proptest-regressions/NAME.txt` and tried first.
#[track_caller]
pub fn check_property<S: Strategy>(name: &str, cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let path = crate::checkout().join(format!("proptest-regressions/{name}.txt")).display().to_string();
    let config = Config {
        cases: std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: Some(Box::new(FileFailurePersistence::Direct(path.leak()))),
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&inputs, |input| {
        property(input);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}
