//! Detaching a cluster whose klusterlet runs on another.

use super::*;

const ON_HOST: [&str; 3] = ["addon-x", "c-hosted-klusterlet", "c-hosted-kubeconfig"];

fn on_host(cluster_c: Json, others: &[Json]) -> Vec<Json> {
    [&[cluster("h"), cluster_c.hosted_on("h")], &ON_HOST.map(hosted_work)[..], others].concat()
}

#[test]
fn works_on_the_host_stay_while_a_work_or_addon_remains_at_home() {
    for left in [held_work("c", "c-klusterlet"), addon("a", &[HOOK_FINALIZER])] {
        let outcome = alone(
            &on_host(cluster("c"), &[left, work("c", "plain")]),
            &[DETACH, &expect("ManifestWork c/plain: absent")],
        );
        assert_eq!(works_in(&outcome, "h"), ON_HOST);
    }
}

#[test]
fn works_on_the_host_go_in_three_stages_and_are_never_stripped() {
    let releases = ON_HOST.map(|name| release(&format!("ManifestWork h/{name}")));
    let steps = [DETACH, "- wait: 1h", &releases[0], &releases[1], &releases[2], GONE];
    for cluster in [cluster("c"), unavailable("c"), unaccepted("c")] {
        let objects = on_host(cluster, &[unavailable("h")]);
        let after = |count: usize| works_in(&alone(&objects, &steps[..count]), "h");
        assert_eq!(after(2), ["addon-x!", "c-hosted-klusterlet", "c-hosted-kubeconfig"]);
        assert_eq!(after(3), ["c-hosted-klusterlet!", "c-hosted-kubeconfig"]);
        assert_eq!(after(4), ["c-hosted-kubeconfig!"]);
        assert_eq!(after(6), [""; 0]);
    }
}

#[test]
fn forcing_empties_the_namespace_and_a_held_work_on_the_host_holds_the_cluster() {
    for cluster in [unavailable("c"), unaccepted("c")] {
        let at_home = [held_work("c", "w"), addon("a", &[HOOK_FINALIZER])];
        let held = expect("ManifestWork c/*: absent, ManagedClusterAddOn c/*: absent, ManagedCluster c: present");
        let objects = on_host(cluster, &at_home);
        alone(&objects, &[DETACH, &held]);
        alone(&[&objects[..2], &at_home[..]].concat(), &[DETACH, GONE]);
    }
}

#[test]
fn an_addon_with_a_hosting_finalizer_keeps_the_works_on_the_host() {
    let outcome = alone(&on_host(unavailable("c"), &[addon("a", &HOSTING_FINALIZERS[..1])]), &[DETACH]);
    assert_eq!(works_in(&outcome, "h"), ON_HOST);
    assert!(blockers(&outcome).contains("once its works on the hosting cluster are gone"));
}

#[test]
fn works_on_a_host_that_no_longer_exists_are_forced_in_order() {
    assert_eq!(deleted_works(&alone(&on_host(cluster("c"), &[])[1..], &[DETACH, GONE])), ON_HOST);
}

#[test]
fn a_missing_or_malformed_host_holds_nothing_up() {
    for host in ["", "Not/a?name", "nobody"] {
        alone(&[cluster("c").hosted_on(host), work("c", "w")], &[DETACH, GONE]);
    }
}

#[test]
fn a_cluster_that_hosts_itself_keeps_the_order_unless_it_is_forced() {
    let own = ON_HOST.map(|name| work("c", name).labelled(HOSTED_LABEL, "c"));
    let outcome = run(&[&[cluster("c").hosted_on("c"), work("c", "w")], &own[..]].concat(), &[DETACH, GONE]);
    assert_eq!(deleted_works(&outcome), [&["w"], &ON_HOST[..]].concat());
    alone(
        &[&[unavailable("c").hosted_on("c")], &own.map(|work| work.held_by(&[AGENT_FINALIZER]))[..]].concat(),
        &[DETACH, GONE],
    );
}

#[test]
fn two_clusters_on_one_host_detach_independently() {
    let guest = |name| [cluster(name).hosted_on("h"), valid_secret(name), auto_import_secret(name, "kubeconfig")];
    let outcome = run(&[&[cluster("h")], &guest("c")[..], &guest("d")[..]].concat(), &[DETACH, GONE]);
    assert_eq!(works_in(&outcome, "h"), ["d-hosted-klusterlet", "d-hosted-kubeconfig"]);
    assert!(object(&outcome, "ManagedCluster d").condition_is_true(IMPORT_SUCCEEDED));
}
