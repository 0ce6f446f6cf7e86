//! The search has teeth: it catches each known class of controller bug, and passes the controller without them.

mod notes;

use evenkeel_core::prelude::*;
use evenkeel_sim::explore::{Explorer, SavedFailure, Search};
use evenkeel_sim::scenario::{Choices, Ending, Play, Problem, Rigour, Scenario};
use evenkeel_sim::world::Fault;
use evenkeel_tests::{end_state, shipped_scenario, shipped_scenarios};
use notes::Bug;

const STORY: &str = "
controllers: [notes]
objects: [{apiVersion: v1, kind: Namespace, metadata: {name: archive}}]
steps:
- apply: {copies: 2, of: {apiVersion: example.com/v1, kind: Note, metadata: {name: n$n, namespace: default}, spec: {text: first}}}
- patch: {Note default/n1: {spec: {text: second}}}
- wait: 1m
# The admin keeps one page for themselves, at the moment that its Note stops wanting it.
- patch:
    ConfigMap archive/n2-page: {metadata: {labels: {note: null}}}
    Note default/n2: {spec: {text: ''}}
- delete: Note default/n1
- apply: {apiVersion: example.com/v1, kind: Note, metadata: {name: n3, namespace: default}, spec: {text: third}}
";

fn story(bug: Option<Bug>) -> Scenario {
    Scenario::parse(STORY, &[notes::system(bug)], &|_| unreachable!()).unwrap()
}

/// Each rule that the default search sees broken, and how many faults it takes.
fn caught(bug: Bug) -> Vec<(String, usize)> {
    let findings = Explorer::new(&story(Some(bug))).explore(&Search::default(), &|| ()).findings;
    findings.into_iter().map(|finding| (finding.violation.rule.into(), finding.choices.faults.len())).collect()
}

macro_rules! catches {
    ($($test:ident: $bug:ident breaks $rule:literal with $faults:literal;)+) => {$(
        #[test]
        fn $test() {
            let caught = caught(Bug::$bug);
            assert!(caught.contains(&($rule.into(), $faults)), "{caught:?}");
        }
    )+};
}

catches! {
    a_finalizer_added_after_the_work_is_caught: FinalizerLast breaks "no page outlives its Note" with 1;
    a_done_marker_written_beside_the_work_is_caught: DoneMarkerEarly breaks "every Note is archived" with 1;
    a_write_that_rides_on_anothers_guard_is_caught: SharedGuard breaks "every Note is archived" with 1;
    deletion_by_name_is_caught: DeleteByName breaks "nobody else's page is deleted" with 1;
    a_decision_from_an_unsynced_cache_is_caught: UnsyncedAsEmpty breaks "no page outlives its Note" with 1;
    a_retry_that_is_not_idempotent_is_caught: FreshNamePerTry breaks "crashes and API faults do not change the end state" with 1;
    a_status_hot_loop_is_caught: CountingStatus breaks "the cluster comes to rest" with 0;
    a_timestamp_written_on_every_start_is_caught: StampedStatus breaks "whatever is to be written wakes its subject" with 0;
    cleanup_that_depends_on_seeing_the_deletion_is_caught: EdgeTriggered breaks "no page outlives its Note" with 1;
    giving_up_after_one_failure_is_caught: GivesUp breaks "every Note is archived" with 1;
    recreating_instead_of_retrying_is_caught: RecreateOnFailure breaks "crashes and API faults cause no extra creation or deletion" with 1;
    a_panic_on_a_rare_path_is_caught: UnwrapsSource breaks "no decision panics" with 1;
}

#[test]
fn the_controller_without_a_bug_passes() {
    evenkeel_tests::assert_survives_faults(&story(None), Search::DEFAULT_RUNS);
}

#[test]
fn a_loop_is_reported_as_stuck_with_the_objects_in_it() {
    let scenario = story(Some(Bug::CountingStatus));
    let (outcome, _) = Explorer::new(&scenario).replay(&Default::default());
    assert_eq!(
        outcome.problem,
        Some(Problem::Restless(vec![notes::NOTE.key("default", "n1"), notes::NOTE.key("default", "n2")]))
    );
    assert_eq!(outcome.ending(), Ending::Stuck);
}

#[test]
fn a_failure_among_many_random_faults_is_shrunk_and_replays_exactly_from_its_file() {
    let scenario = story(Some(Bug::GivesUp));
    let explorer = Explorer::new(&scenario);
    let finding = explorer.explore(&Search { single_faults: false, seeds: 1..200 }, &|| ()).findings.remove(0);
    assert_eq!(finding.choices.faults.len(), 1);
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, &SavedFailure::new(&scenario, &finding)).unwrap();
    let saved = SavedFailure::read(file.path()).unwrap();
    let (again, verdict) = Explorer::new(&saved.scenario(&scenario.systems).unwrap()).replay(&saved.choices);
    assert_eq!(verdict, Err(finding.violation));
    assert_eq!(
        format!("{:?}", again.world.timeline().entries),
        format!("{:?}", explorer.replay(&finding.choices).0.world.timeline().entries)
    );
}

#[test]
fn a_crash_lands_exactly_the_chosen_writes() {
    let scenario = shipped_scenario("samples-install");
    let mut play = Play::new(&scenario, &Choices::default(), Rigour::AsWritten);
    while !matches!(play.world().moment(), evenkeel_sim::world::Moment::Write { key, in_flight: 3 } if key.namespace == "openshift")
    {
        assert!(play.advance());
    }
    let mut world = play.world().clone();
    world.strike(&Fault::Crash { landed: 0b101 });
    let before_restart = world.now() + Duration::milliseconds(500);
    while world.step(before_restart) {}
    let samples = world.server().objects().filter(|object| object.namespace() == "openshift");
    assert_eq!(samples.map(Object::name).collect::<Vec<_>>(), ["perl", "ruby-hello"]);
}

#[test]
fn an_operator_that_is_always_slower_than_the_other_actors_ends_every_story_alike() {
    for scenario in shipped_scenarios("") {
        let calm = Play::new(&scenario, &Choices::default(), Rigour::Thorough);
        let (mut slow, mut changes) = (calm.clone(), 0);
        while slow.advance() {
            let so_far = slow.world().operator_changes().0;
            if std::mem::replace(&mut changes, so_far) != so_far {
                slow.inject(Fault::Pause { seconds: 2 });
            }
        }
        let (calm, slow) = (calm.finish(), slow.finish());
        assert_eq!(slow.problem.as_ref().map(Problem::violation), None, "{}", scenario.title);
        assert_eq!(end_state(&scenario, &slow).matches(&end_state(&scenario, &calm), &scenario.title), Ok(()));
    }
}
