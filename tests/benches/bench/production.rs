//! What matters to those who run the operator.

use std::time::Instant;

use evenkeel_tests::{WORKLOADS, Workload};

use crate::Figures;
use crate::real::plane_for;

/// The memory that unrelated Secrets of 10 KiB cost, whether they come before the operator's start or after it.
pub(crate) fn bystanders(count: usize) -> Figures {
    let workloads = WORKLOADS.map(|name| Workload::new(name, 1));
    let mut plane = plane_for(&workloads[0]);
    workloads[1..].iter().for_each(|workload| plane.prepare(&workload.scenario));
    let _actors = plane.start_actors(&workloads.each_ref().map(|workload| &workload.scenario));
    let start = || {
        let arguments = ["--controllers", &WORKLOADS.join(","), "--content", &workloads[0].content("1.0.0")];
        let requests = plane.operator_requests().len();
        let running = plane.run_operator(&arguments, &workloads[2].variables("1.0.0"));
        workloads.iter().for_each(|workload| plane.take(&workload.scenario.steps[..1]));
        plane.await_silence(requests);
        running
    };
    let mut running = start();
    let alone = running.memory_mib("VmHWM");
    for namespace in ["pulp", "platform"] {
        let secret = format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: other-$n, namespace: {namespace}}}, stringData: {{a: {}}}}}",
            "x".repeat(10 << 10)
        );
        plane.steps(&format!("- apply: {{copies: {}, of: {secret}}}", count / 2));
    }
    let beside = running.memory_mib("VmHWM");
    running.terminate();
    vec![
        ("without them, MiB".into(), alone),
        ("as they arrive, MiB".into(), beside),
        ("after a restart, MiB".into(), start().memory_mib("VmHWM")),
    ]
}

/// From the leader's end until the standby has detached the clusters.
pub(crate) fn failover(size: usize) -> Figures {
    let time = |signal: &str| {
        let workload = Workload::new("works", size);
        let plane = plane_for(&workload);
        let start = || plane.run_operator(&["--controllers", "works"], &[]);
        let mut leader = start();
        plane.take(&workload.scenario.steps[..1]);
        let _standby = start();
        plane.await_silence(0);
        let started = Instant::now();
        if signal == "SIGTERM" {
            leader.terminate();
        }
        drop(leader);
        plane.take(&workload.scenario.steps[1..]);
        (format!("after {signal}, s"), started.elapsed().as_secs_f64())
    };
    ["SIGTERM", "SIGKILL"].map(time).into()
}
