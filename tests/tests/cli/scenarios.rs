use super::*;

const UPGRADE: &str = "scenarios/samples-upgrade.yaml";

#[test]
fn every_shipped_scenario_passes() {
    let files = std::fs::read_dir(checkout().join("scenarios")).unwrap().map(|file| file.unwrap().path());
    let scenarios: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "yaml")).collect();
    assert!(scenarios.len() >= 5);
    for path in scenarios {
        let said = call(&["run", path.to_str().unwrap()]);
        assert_eq!(said.status, 0, "{}{}", said.out, said.error);
    }
}

#[test]
fn the_timeline_says_who_did_what_and_why() {
    insta::assert_snapshot!(call(&["run", UPGRADE]).out);
}

#[test]
fn the_same_seed_gives_the_same_output_and_another_seed_another_order() {
    let [first, again, other] = ["7", "7", "8"].map(|seed| call(&["run", UPGRADE, "--seed", seed]).out);
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn json_has_the_verdict_and_each_net_change() {
    let json = call(&["run", UPGRADE, "--output", "json"]).json();
    assert_eq!(json["verdict"], "converges");
    assert_eq!(
        *json["changes"].find("name", "nodejs").unwrap(),
        json!({
            "op": "create", "apiVersion": "image.openshift.io/v1", "kind": "ImageStream", "namespace": "openshift", "name": "nodejs",
            "actor": "samples", "reason": "release 4.22.0 ships it",
        })
    );
}

#[test]
fn a_mistake_gets_its_line_and_cause() {
    for (step, cause) in [
        ("wiat: 10m", "unknown variant `wiat`"),
        ("wait: soon", "\"soon\" is not a time"),
        ("wait: 999999999999years", "is not a time"),
        ("delete: Confg cluster", "unknown kind Confg"),
        ("delete: Template ruby", "write `Template NAMESPACE/ruby`"),
        ("delete: Template openshift/none", "there is no Template openshift/none"),
        ("apply: {kind: Secret}", "apiVersion is missing"),
        ("apply: {apiVersion: v1, kind: Secret, metadata: {name: A, namespace: a}}", "metadata.name: \"A\""),
        ("apply: {copies: 99999999, of: []}", "`copies` should be a number up to"),
        ("restart: {relase: x}", "unknown field `relase`"),
        ("restart: {content: nowhere}", "nowhere: No such file"),
        ("stop: importre", "choose from operator,"),
        ("fault: {refuse: {code: 500, kind: Nope}}", "unknown kind Nope"),
        ("fault: {lagWatch: {kind: Config, seconds: 4000000000}}", "at most"),
        ("expect: {Config cluster: there}", "expect `present`, `absent`"),
        ("expect: {Config cluster: [}", ""),
    ] {
        let said = call_on(format!("controllers: [samples]\nsteps:\n- wait: 1s\n- {step}\n"), &["run", "FILE"]);
        assert!(
            said.status == 2 && said.error.starts_with("error: FILE: line 4: ") && said.error.contains(cause),
            "{step}: {}",
            said.error
        );
    }
}

#[test]
fn an_unmet_expectation_says_what_was_found() {
    let text = "controllers: [samples]\nsteps:\n- expect:\n    Config cluster: {status: {conditions: [{type: RemovePending, status: True}]}}";
    let said = call_on(text, &["run", "FILE"]);
    assert_eq!(said.status, 1);
    assert!(
        said.out.contains(
            "line 4: Config cluster: status.conditions[RemovePending].status should be true, but is \"False\""
        ),
        "{}",
        said.out
    );
}

#[test]
fn a_scenario_that_ends_stuck_passes_only_if_it_says_so() {
    let (unsaid, said) = (
        call_on("controllers: [samples]", &["run", "FILE"]),
        call_on("controllers: [samples]\nends: stuck", &["run", "FILE"]),
    );
    assert_eq!((unsaid.status, said.status), (1, 0));
    assert!(said.out.contains("Verdict: stuck") && said.out.contains("the content has no folder x86_64"));
}

#[test]
fn a_scenario_saved_on_windows_plays_the_same() {
    let text = std::fs::read_to_string(checkout().join(UPGRADE))
        .unwrap()
        .replace("content/", &format!("{}/scenarios/content/", checkout().display()));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = call(&["run", UPGRADE]).out;
    assert_eq!([call_on(windows, &["run", "FILE"]).out, call_on(utf16, &["run", "FILE"]).out], [clean.clone(), clean]);
}

#[test]
fn numbers_and_booleans_in_a_scenario_may_be_quoted() {
    let story = |quote: &str| {
        let text =
            "controllers: [works]\noperator: {replicas: '2', ipv6: 'true'}\nsteps:\n- fault: {refuse: {code: '500'}}";
        call_on(text.replace('\'', quote), &["run", "FILE"])
    };
    let (quoted, plain) = (story("'"), story(""));
    assert_eq!((quoted.status, quoted.out), (0, plain.out), "{}", quoted.error);
}

#[test]
fn control_characters_in_a_scenario_never_reach_the_terminal() {
    let text = "title: \"a\\e[2Jb\"\ncontrollers: [samples]\noperator: {release: \"\\e]0;x\\a\"}";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let said = Said::from(
        evenkeel().arg("run").arg(file.path()).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output().unwrap(),
    );
    assert!(
        said.out.contains("a\\u{1b}[2Jb") && said.out.contains("\x1b[1m") && !said.out.contains("\x1b]"),
        "{}",
        said.out
    );
}

#[test]
fn explore_counts_its_runs_and_shards_after_the_first_play_only_their_seeds() {
    let runs = |shard| call(&["explore", UPGRADE, "--runs", "20", "--shard", shard, "--output", "json"]).json();
    assert!(runs("0")["runs"].as_i64() > Some(200) && runs("0")["failures"] == json!([]));
    assert_eq!(runs("3")["runs"].as_i64(), Some(21));
}

#[test]
fn explore_saves_a_failure_that_replay_plays_again() {
    // What this expects holds only if the operator's first write is never disturbed.
    let text = format!(
        "controllers: [samples]\noperator: {{content: {}/scenarios/content/4.21}}\nsteps:\n- expect: {{Config cluster: {{metadata: {{creationTimestamp: '2027-01-01T00:00:00Z'}}}}}}",
        checkout().display()
    );
    let folder = tempfile::tempdir().unwrap();
    let said = call_on(text, &["explore", "FILE", "--save", folder.path().to_str().unwrap()]);
    assert!(said.status == 1 && said.out.contains("It takes 1 of the faults tried."), "{}", said.out);
    let saved = said.out.lines().find_map(|line| line.strip_prefix("To see every step: evenkeel replay ")).unwrap();
    let replayed = call(&["replay", saved]);
    assert!(
        replayed.status == 1 && replayed.out.contains("fault ") && replayed.out.contains("creationTimestamp should be")
    );
    let future = std::fs::read_to_string(saved).unwrap().replace("evenkeel-failure/1", "evenkeel-failure/9");
    assert!(call_on(future, &["replay", "FILE"]).error.contains("this version reads \"evenkeel-failure/1\""));
}

#[test]
fn sample_content_is_found_by_folder_and_named_by_its_metadata() {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in [
        (
            "x86_64/a/deep/extra-templates/any.txt",
            r#"{"apiVersion": "v1", "metadata": {"name": "t", "namespace": "x"}, "message": "first"}"#,
        ),
        ("x86_64/b/templates/z.json", "\u{feff}{\"metadata\": {\"name\": \"t\"}, \"message\": \"later\"}"),
        ("x86_64/b/README", "not a sample"),
        ("s390x/imagestreams/broken.json", "{\n\"metadata\": "),
    ] {
        std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(root.path().join(path), text).unwrap();
    }
    let content = evenkeel_files::read_content(root.path()).unwrap();
    let found: Vec<&Json> = content.objects().map(Object::json).collect();
    assert_eq!(
        found,
        [
            &json!({"apiVersion": "template.openshift.io/v1", "kind": "Template", "metadata": {"name": "t", "namespace": "openshift"}, "message": "later"})
        ]
    );
    assert!(
        matches!(content.inventory("s390x"), Err(ContentError::Below(cause)) if cause.contains("broken.json") && cause.contains("line 2"))
    );
}

/// When the operator first deletes a work, in a story that ends with a forced detach.
fn first_deletion_ms(before_it: &str) -> i64 {
    let text = format!(
        "controllers: [works]
stopped: [registration, registration-collector]
steps:
- apply:
  - {{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {{name: c, finalizers: [a.io/b]}}}}
  - {{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {{namespace: c, name: w}}}}
{before_it}
- delete: ManagedCluster c
ends: stuck"
    );
    let outcome = story(&text);
    let timeline = outcome.world.timeline();
    let (entry, _) = timeline.changes().find(|(_, it)| it.new.is_none() && it.object().name() == "w").unwrap();
    (entry.time - timeline.entries[0].time).num_milliseconds()
}

#[test]
fn a_user_in_a_hurry_does_not_wait_for_the_last_step() {
    for before in ["", "- fault: {dropWatch: {kind: Secret}}\n"] {
        assert!(first_deletion_ms(&format!("{before}- fault: hurry")) < first_deletion_ms(before), "{before}");
    }
}

#[test]
fn explore_lets_a_hurried_story_end_in_several_ways_and_takes_no_name_for_a_secret() {
    let text = "controllers: [works]
steps:
- apply:
  - {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: edge-paris}, spec: {hubAcceptsClient: true}}
  - {apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {namespace: edge-paris, name: w}}
  - {apiVersion: v1, kind: Secret, metadata: {namespace: default, name: a}, stringData: {token: edge-paris}}
- fault: hurry
- delete: ManagedCluster edge-paris";
    let folder = tempfile::tempdir().unwrap();
    let said = call_on(text, &["explore", "FILE", "--runs=50", "--save", folder.path().to_str().unwrap()]);
    assert_eq!(said.status, 0, "{}", said.out);
}

#[test]
fn an_outage_of_every_kind_and_a_slow_operator_last_as_long_as_they_say() {
    for fault in ["unserve: {kind: '', code: 503, seconds: 90}", "slowActor: {actor: operator, seconds: 90}"] {
        assert!(first_deletion_ms(&format!("- fault: {{{fault}}}")) >= 90_000, "{fault}");
    }
}

#[test]
fn what_is_created_and_then_held_in_deletion_has_the_reason_of_its_creation() {
    let text = "controllers: [works]
steps:
- apply: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: a, finalizers: [a.io/b]}}
- fault: {delete: {apiVersion: v1, kind: ConfigMap, namespace: default, name: a}}";
    let json = call_on(text, &["run", "FILE", "-o", "json"]).json();
    let change = json["changes"].find("kind", "ConfigMap").unwrap();
    assert_eq!((change["op"].str(), change["actor"].str()), ("create", "user"));
}
