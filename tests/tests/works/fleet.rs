//! What a fleet costs.

use evenkeel_sim::scenario::{Choices, Play, Rigour};
use evenkeel_sim::world::Happening;

use super::*;

fn fleet(size: usize, steps: &[&str]) -> Scenario {
    let addon = addon("a", &[HOOK_FINALIZER]).with(json!({"metadata": {"namespace": "c-$n"}}));
    let objects = [unavailable("c-$n"), held_work("c-$n", "a"), held_work("c-$n", "b"), addon];
    hub(NEIGHBOURS, &[json!({"copies": size, "of": objects})], &[&["- wait: 1m"], steps].concat())
}

fn live_reads(outcome: &Outcome) -> Vec<&str> {
    let entries = outcome.world.timeline().entries.iter();
    entries
        .filter_map(
            |entry| if let Happening::Requested(request, _) = &entry.happening { Some(&**request) } else { None },
        )
        .collect()
}

#[test]
fn a_fleet_shares_its_confirming_reads_and_its_events() {
    let outcome = play(&fleet(200, &["- delete: ManagedCluster c-*", &expect("ManagedCluster c-*: absent")]));
    assert!(live_reads(&outcome).len() <= 30, "{:?}", live_reads(&outcome));
    assert_eq!(writes(&outcome).len(), 200 * (1 + 2 * 3 + 2));
    assert!(events(&outcome, "multicluster-engine").len() <= 6);
}

#[test]
fn a_few_clusters_of_a_large_fleet_list_only_their_own_namespaces() {
    let outcome =
        play(&fleet(200, &["- delete: [ManagedCluster c-7, ManagedCluster c-8]", &expect("ManagedCluster c-*: 198")]));
    let lists: Vec<_> = live_reads(&outcome).into_iter().filter(|read| read.contains("manifestworks")).collect();
    assert_eq!(lists, ["list manifestworks in c-7", "list manifestworks in c-8"]);
}

#[test]
fn a_shared_list_holds_back_only_the_cluster_whose_work_it_reveals() {
    let lag = "- fault: {lagWatch: {kind: ManifestWork, seconds: 60}}";
    let mut scenario = fleet(20, &[lag, &apply(held_work("c-7", "unseen")), "- delete: ManagedCluster c-*"]);
    join_edits(&mut scenario);
    let outcome = play(&scenario);
    let ends = outcome
        .world
        .timeline()
        .changes()
        .filter(|(_, change)| change.new.is_none() && *change.object().kind() == CLUSTER);
    let ends: Vec<_> = ends.map(|(entry, change)| (entry.time, change.object().name())).collect();
    assert_eq!((ends.len(), ends[19].1), (20, "c-7"));
    assert!(ends[19].0 - ends[18].0 > Duration::seconds(30));
}

#[test]
fn the_guests_of_one_host_share_their_lists_and_only_an_unseen_works_own_guest_waits_for_it() {
    let hosted = |name: &str, guest: &str| work("h", name).labelled(HOSTED_LABEL, guest);
    let guest = [cluster("c-$n").hosted_on("h"), hosted("c-$n-hosted-klusterlet", "c-$n")];
    let lag = "- fault: {lagWatch: {kind: ManifestWork, seconds: 60}}";
    let steps = ["- wait: 1m", lag, &apply(hosted("unseen", "c-7")), "- delete: ManagedCluster c-*"];
    let mut scenario = hub(NEIGHBOURS, &[cluster("h"), json!({"copies": 100, "of": guest})], &steps);
    join_edits(&mut scenario);
    let outcome = play(&scenario);
    let lists = live_reads(&outcome).into_iter().filter(|read| read.contains(HOSTED_LABEL)).count();
    assert!(lists <= 30, "{lists}");
    let ends = outcome.world.timeline().changes().filter(|(_, it)| it.new.is_none() && *it.object().kind() == CLUSTER);
    let ends: Vec<_> = ends.map(|(entry, change)| (entry.time, change.object().name())).collect();
    assert_eq!((ends.len(), ends[99].1), (100, "c-7"));
    assert!(ends[99].0 - ends[98].0 > Duration::seconds(30));
}

#[test]
fn ten_times_the_clusters_take_at_most_twelve_times_the_steps() {
    let steps = |size| {
        let scenario = fleet(size, &["- delete: ManagedCluster c-*", &expect("ManagedCluster c-*: absent")]);
        let mut play = Play::new(&scenario, &Choices::default(), Rigour::AsWritten);
        while play.advance() {}
        let steps = play.steps_taken();
        assert_eq!(play.finish().problem, None);
        steps
    };
    assert!(steps(3500) <= 12 * steps(350));
}

#[test]
fn other_parties_works_are_cached_without_their_payloads() {
    let payload = json!({"spec": {"workload": {"manifests": [{"apiVersion": "v1", "kind": "ConfigMap"}]}}});
    let works = [work("h", "plain"), hosted_work("hosted-addon").labelled(ADDON_LABEL, "a")]
        .map(|work| work.with(payload.clone()))
        .map(|work| work.annotated("kubectl.kubernetes.io/last-applied-configuration", &payload.to_string()));
    let outcome = alone(&[&[cluster("h"), cluster("c").hosted_on("h")], &works[..]].concat(), &[]);
    let cached = outcome.world.engine().unwrap().cached_in(&WORK, "h");
    assert_eq!(cached.iter().map(|work| work.to_string().contains("ConfigMap")).collect::<Vec<_>>(), [false, false]);
}

#[test]
fn unrelated_secrets_are_never_cached() {
    let unrelated = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "c", "name": "unrelated"}});
    let outcome = alone(&[cluster("c"), valid_secret("c"), auto_import_secret("c", "kubeconfig"), unrelated], &[]);
    let mut cached: Vec<_> =
        outcome.world.engine().unwrap().cached_in(&kinds::SECRET, "").into_iter().map(Object::name).collect();
    cached.sort_unstable();
    assert_eq!(cached, [AUTO_IMPORT_SECRET, "c-import"]);
}
