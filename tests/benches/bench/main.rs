//! Times everything that users wait for, at a usual size and at ten times that.

mod offline;
mod production;
mod real;
mod shapes;

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use evenkeel_tests::WORKLOADS;

// As in the offline tool.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How many samples, clusters, requests and Pulps are usual.
const SIZES: [usize; 4] = [100, 200, 50, 5];

/// Times evenkeel, or another operator, on generated inputs.
#[derive(Parser)]
struct Arguments {
    /// Run only the benchmarks whose names hold one of these, such as `real/samples` or `plan`
    filters: Vec<String>,
    /// The command of another operator to time in `real/*`; {content} stands for its sample content
    #[arg(long)]
    operator: Option<String>,
    /// Manifests to apply before that operator starts, such as its own CRDs
    #[arg(long)]
    prepare: Vec<PathBuf>,
    /// Leave out the runs at ten times the size
    #[arg(long)]
    quick: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// What was measured, and its value.
type Figures = Vec<(String, f64)>;

impl Arguments {
    fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// Prints each figure at both sizes, and their ratio.
    fn scale(&self, name: &str, size: usize, measure: impl Fn(usize) -> Figures) {
        if !self.wants(name) {
            return;
        }
        let (usual, large) = (measure(size), if self.quick { Vec::new() } else { measure(10 * size) });
        for (at, (what, value)) in usual.iter().enumerate() {
            let larger = large.get(at).map(|(_, larger)| format!("{larger:>12.2} {:>6.1}", larger / value));
            println!("{name:18} {size:>5} {what:28} {value:>10.2} {}", larger.unwrap_or_default());
        }
    }
}

/// More than the caches of a usual processor hold.
const BALLAST_BYTES: usize = 128 << 20;

/// The median time of several tries, in milliseconds. `prepare` is not timed.
///
/// Each try starts with cold caches. Otherwise a small input would stay in them from one try to the next, and a large
/// one would not.
fn median_ms<Input, Output>(prepare: impl Fn() -> Input, work: impl Fn(Input) -> Output) -> f64 {
    let (began, mut times) = (Instant::now(), Vec::new());
    let mut ballast = vec![0_u8; BALLAST_BYTES];
    while times.is_empty() || (times.len() < 15 && began.elapsed().as_secs() < 2) {
        let input = prepare();
        std::hint::black_box(&mut ballast).iter_mut().for_each(|byte| *byte += 1);
        let started = Instant::now();
        let output = work(input);
        times.push(started.elapsed().as_secs_f64() * 1e3);
        std::hint::black_box(output);
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    let arguments = Arguments::parse();
    println!("{:18} {:>5} {:28} {:>10} {:>12} {:>6}", "benchmark", "size", "figure", "usual", "ten times", "ratio");
    for (name, size) in WORKLOADS.into_iter().zip(SIZES) {
        arguments.scale(&format!("simulator/{name}"), size, |size| offline::simulator(name, size));
        arguments.scale(&format!("commands/{name}"), size, |size| offline::commands(name, size));
        arguments.scale(&format!("explore/{name}"), 2, |size| offline::explore(name, size));
        arguments.scale(&format!("real/{name}"), size, |size| real::workload(name, size, &arguments));
    }
    for (name, size, story) in shapes::SHAPES {
        arguments.scale(&format!("shapes/{name}"), size, |size| shapes::whole_story(&story(size)));
    }
    arguments.scale("bystanders", 1000, production::bystanders);
    arguments.scale("failover", 2, production::failover);
}
