//! All controllers under steady edits, while everything around them fails. `SOAK_KILLS=50` gives the long form.

use evenkeel_tests::{FlakyProxy, WORKLOADS};

use super::*;

const KILLS_PER_OUTAGE: usize = 5;

/// One round of work for each controller. What it creates, the next round deletes.
fn edit(plane: &ControlPlane, round: usize, passing: &Workload) {
    let request = |round| {
        format!(
            "{{apiVersion: operator.ibm.com/v1alpha1, kind: OperandRequest, metadata: {{name: passing-{round}, namespace: team-1}}, spec: {{requests: [{{registry: common, registryNamespace: platform, operands: [{{name: postgres}}]}}]}}}}"
        )
    };
    plane.steps(&format!(
        "- patch: {{Config cluster: {{spec: {{samplesRegistry: mirror-{round}.example}}}}, Pulp pulp/*: {{spec: {{api: {{replicas: {}}}}}}}}}\n- apply: {}",
        1 + round % 2,
        request(round + 1),
    ));
    if round > 0 {
        plane.steps(&format!("- delete: OperandRequest team-1/passing-{round}"));
    }
    let clusters = plane.act(|stage| stage.list(Source::all(evenkeel_core::controllers::works::names::CLUSTER)));
    match clusters.iter().find(|cluster| cluster.name() == "edge-1") {
        Some(cluster) if cluster.finalizers().next().is_some() => {
            drop(plane.act(|stage| stage.perform(Action::delete(cluster, Propagation::Background, ""))))
        }
        Some(_) => {}
        None => plane.create(&passing.scenario),
    }
}

fn await_round(plane: &ControlPlane, round: usize) {
    plane.steps(&format!(
        "- expect:
    Config cluster: {{status: {{samplesRegistry: mirror-{round}.example}}}}
    ImageStream openshift/sample-*: {{spec: {{tags: [{{from: {{name: '*mirror-{round}.example/*'}}}}]}}}}
    OperandRequest team-1/passing-*: 1
    OperandRequest team-*/*: {{status: {{phase: Running}}}}
    Deployment pulp/repo-1-api: {{status: {{readyReplicas: {}}}}}
    Pulp pulp/*: {{status: {{conditions: [{{type: Pulp-Operator-Finished-Execution, status: True}}]}}}}",
        1 + round % 2
    ));
}

#[test]
fn kills_restarts_compaction_and_a_flaky_network_lose_nothing_and_leak_nothing() {
    let kills: usize = std::env::var("SOAK_KILLS").map_or(KILLS_PER_OUTAGE, |kills| kills.parse().unwrap());
    let (workloads, passing) = (WORKLOADS.map(|name| Workload::new(name, 2)), Workload::new("works", 1));
    let Some(mut plane) = ControlPlane::start() else { return };
    workloads.iter().for_each(|workload| plane.prepare(&workload.scenario));
    let _actors = plane.start_actors(&workloads.each_ref().map(|workload| &workload.scenario));
    let (proxy, mut rng) = (FlakyProxy::start(&plane), fastrand::Rng::with_seed(1));
    // With a Lease, each kill would cost a quarter of a minute in which nothing happens.
    let arguments =
        ["--controllers", &WORKLOADS.join(","), "--content", &workloads[0].content("1.0.0"), "--leader-elect=false"];
    let mut command = plane.operator(&arguments, &workloads[2].variables("1.0.0"));
    let mut running: Process = plane.spawn(command.env("KUBECONFIG", &proxy.kubeconfig));
    workloads.iter().for_each(|workload| plane.take(&workload.scenario.steps[..1]));
    let mut lasting = plane.objects();
    lasting.retain(|object| {
        ![kinds::EVENT, kinds::LEASE, kinds::POD, kinds::JOB].contains(object.kind())
            && !object.key().to_string().contains("edge-1")
    });

    for round in 0..kills {
        edit(&plane, round, &passing);
        if round % KILLS_PER_OUTAGE == 2 {
            plane.compact();
            plane.restart_server();
        }
        std::thread::sleep(std::time::Duration::from_millis(rng.u64(0..600)));
        drop(running);
        running = plane.spawn(&mut command);
    }
    let mut memory = Vec::new();
    for round in kills..4 * kills {
        edit(&plane, round, &passing);
        // One process lives through an outage too.
        if round == kills + 1 {
            plane.compact();
            plane.restart_server();
        }
        await_round(&plane, round);
        memory.push(running.memory_mib("RssAnon"));
    }

    plane.await_silence(0);
    let clusters =
        plane.kubectl(&["get", "managedclusters", "--output=jsonpath={.items[*].metadata.deletionTimestamp}"]);
    assert_eq!(clusters, "", "every detach has finished");
    for old in lasting {
        let new = plane.act(|stage| stage.get(old.key())).unwrap_or_else(|| panic!("{} was deleted", old.key()));
        assert!(new.uid() == old.uid() && !new.is_terminating(), "{} was replaced", old.key());
        assert!(*old.kind() != kinds::SECRET || new["data"] == old["data"], "{} was changed", old.key());
    }
    let (warm, last) = (memory[memory.len() / 3], memory[memory.len() - 1]);
    println!("{kills} kills, {} spoiled requests of each sort, heap from {warm:.2} to {last:.2} MiB", proxy.spoiled());
    assert!(proxy.spoiled() > 10 && last < warm + 1.5, "{memory:?}");
}
