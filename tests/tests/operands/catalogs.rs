//! Choosing a catalog and a channel.

use evenkeel_sim::scenario::{Choices, Play, Rigour};

use super::*;

const PINNED: &str = "sourceName: a, sourceNamespace: openshift-marketplace";

/// Catalog `a` offers v3.0 and v2.0; `b`, of higher priority, v2.0 and v1.0.
fn objects(fields: &str) -> Vec<String> {
    let b = "{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {name: b, namespace: openshift-marketplace}, spec: {priority: 5}}";
    let offers = [offer("db", "a", &["v2.0", "v3.0", "stable-v1.2"]), offer("db", "b", &["v1.0", "v2.0"])];
    [&offers[..], &[b.into(), registry(&[entry("db", fields)])]].concat()
}

fn chosen(fields: &str, before: &[String]) -> Option<String> {
    let outcome = run(&objects(fields), &[before, &[apply(&request("team/app", "{name: db}"))]].concat());
    let Some(subscription) = outcome.world.server().get(&SUBSCRIPTION.key("home", "db")) else {
        assert_fails_with(&outcome, APP, "no allowed catalog offers");
        return None;
    };
    Some(format!("{} {}", subscription["spec"]["source"].str(), subscription["spec"]["channel"].str()))
}

#[test]
fn the_channel_comes_first_and_then_the_catalogs_priority() {
    assert_eq!(chosen("channel: v2.0", &[]).unwrap(), "b v2.0");
    assert_eq!(chosen("channel: v4.0, fallbackChannels: [v2.0, v3.0]", &[]).unwrap(), "a v3.0");
}

#[test]
fn a_pinned_catalog_is_searched_for_the_highest_fallback_by_name() {
    assert_eq!(chosen(&format!("{PINNED}, channel: v4.0, fallbackChannels: [v2.0, v1.0]"), &[]).unwrap(), "a v2.0");
    assert_eq!(
        chosen(&format!("{PINNED}, channel: v4.0, fallbackChannels: [stable-v1.2]"), &[]).unwrap(),
        "a stable-v1.2"
    );
}

#[test]
fn without_an_allowed_offer_there_is_no_subscription() {
    let exclude = |names: &str| {
        [patch(
            "OperandRegistry home/common",
            &format!("metadata: {{annotations: {{excluded-catalogsource: '{names}'}}}}"),
        )]
    };
    assert_eq!(chosen("channel: v2.0", &exclude("b")).unwrap(), "a v2.0");
    assert_eq!(chosen("channel: v2.0", &exclude("a, b")), None);
    assert_eq!(chosen("channel: v4.0, fallbackChannels: [v5.0]", &[]), None);
}

#[test]
fn a_catalog_in_the_entrys_namespace_wins_and_the_go_operators_own_breaks_a_tie() {
    let local = patch("PackageManifest openshift-marketplace/db-a", "status: {catalogSourceNamespace: home}");
    assert_eq!(chosen("channel: v2.0", &[local]).unwrap(), "a v2.0");
    let tie = delete("CatalogSource openshift-marketplace/b");
    assert_eq!(chosen("channel: v2.0", std::slice::from_ref(&tie)).unwrap(), "a v2.0");
    let own = subscription(
        "home/odlm",
        "labels: {operators.coreos.com/ibm-odlm.home: ''}",
        "sourceNamespace: openshift-marketplace",
    );
    assert_eq!(chosen("channel: v2.0", &[tie, apply(&own.replace("source: main", "source: b"))]).unwrap(), "b v2.0");
}

#[test]
fn a_package_that_no_catalog_lists_is_taken_as_written() {
    let outcome = run(&[etcd(&format!("{PINNED}, packageName: unlisted")), app()], &[phase(APP, "Installing")]);
    assert_eq!(object(&outcome, "Subscription home/unlisted")["spec"]["source"], "a");
}

#[test]
fn an_existing_spec_is_kept_until_the_new_channel_is_offered() {
    installed(&[
        apply(&etcd("channel: v3")),
        phase(APP, "Failed"),
        expect("Subscription home/etcd: {spec: {channel: v1}}"),
        apply(&offer("etcd", "main", &["v1", "v3"])),
        "- wait: 30s".into(),
        phase(APP, "Running"),
        expect("Subscription home/etcd: {spec: {channel: v3}}"),
    ]);
}

#[test]
fn a_channel_withdrawn_before_olm_installs_it_soon_gives_way_to_a_fallback() {
    run(
        &[etcd("channel: v2, fallbackChannels: [v1]")],
        &[
            "- stop: olm".into(),
            apply(&app()),
            expect("Subscription home/etcd: {spec: {channel: v2}}"),
            apply(&offer("etcd", "main", &["v1"])),
            "- start: olm".into(),
            "- wait: 30s".into(),
            expect("Subscription home/etcd: {spec: {channel: v1}}"),
            phase(APP, "Running"),
        ],
    );
}

#[test]
fn a_package_withdrawn_after_it_was_installed_is_noticed_without_a_restart() {
    let steps = [phase(APP, "Running"), delete("PackageManifest openshift-marketplace/etcd-main")];
    let scenario = cluster(&[etcd(""), app()], &steps);
    let outcome = Play::new(&scenario, &Choices::default(), Rigour::Thorough).finish();
    assert!(outcome.problem.is_none(), "{:?}", outcome.problem);
    assert_fails_with(&outcome, APP, "no allowed catalog offers");
}
