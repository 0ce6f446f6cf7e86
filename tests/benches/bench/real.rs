//! An operator on a real control plane.

use std::process::Command;
use std::time::Instant;

use evenkeel_tests::{ControlPlane, Process, Workload};

use crate::{Arguments, Figures};

pub(crate) fn plane_for(workload: &Workload) -> ControlPlane {
    let mut plane = ControlPlane::start().expect("the benchmarks need a control plane");
    plane.prepare(&workload.scenario);
    plane
}

fn command(plane: &ControlPlane, workload: &Workload, release: &str, other: Option<&str>) -> Command {
    let (content, variables) = (workload.content(release), workload.variables(release));
    let Some(other) = other else {
        return plane.operator(&["--controllers", workload.name, "--content", &content], &variables);
    };
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("exec {}", other.replace("{content}", &content)));
    command.envs(variables).env("KUBECONFIG", plane.kubeconfig("peer"));
    command
}

pub(crate) fn workload(name: &'static str, size: usize, arguments: &Arguments) -> Figures {
    let workload = Workload::new(name, size);
    let (plane, steps) = (plane_for(&workload), &workload.scenario.steps);
    for path in &arguments.prepare {
        plane.kubectl(&["apply", "--server-side", "--force-conflicts", "--filename", &path.to_string_lossy()]);
    }
    let _actors = plane.start_actors(&[&workload.scenario]);
    let (mut figures, mut running, mut peak) = (Figures::new(), None::<Process>, 0.0_f64);
    for (phase, release, change, done) in
        [("start", Some("1.0.0"), 0..0, 0), ("change", workload.next_release(), 1..2, 2)]
    {
        let mut next = release.map(|release| command(&plane, &workload, release, arguments.operator.as_deref()));
        running.take_if(|_| next.is_some()).map(|mut old| old.terminate());
        // The server holds back writes to a kind that is only seconds old.
        std::thread::sleep(std::time::Duration::from_secs(3));
        let (requests, cpu) = (plane.operator_requests().len(), running.as_ref().map_or(0.0, Process::cpu_seconds));
        let started = Instant::now();
        match &mut next {
            Some(command) => running = Some(plane.spawn(command)),
            None => plane.take(&steps[change]),
        }
        plane.take(&steps[done..=done]);
        figures.push((format!("{phase}, s"), started.elapsed().as_secs_f64()));
        plane.await_silence(0);
        let process = running.as_ref().expect("it was started");
        figures.push((format!("{phase}, CPU ms"), (process.cpu_seconds() - cpu) * 1e3));
        figures.push((format!("{phase}, requests"), (plane.operator_requests().len() - requests) as f64));
        peak = peak.max(process.memory_mib("VmHWM"));
    }
    figures.push(("peak memory, MiB".into(), peak));
    figures
}
