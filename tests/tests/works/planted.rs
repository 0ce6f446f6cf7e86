//! Bugs that a calm run does not show, and the search must.

use evenkeel_tests::{Bug, assert_caught, edit_actions};

use super::*;

#[track_caller]
fn assert_breaks(scenario: Scenario, rule: &str, bug: Bug) {
    let finding = assert_caught(scenario, "works", bug);
    assert_eq!(finding.violation.rule, rule);
    assert!(!finding.choices.faults.is_empty(), "it takes no fault to find");
}

fn cached<'a>(observed: &'a Observed<'_>, key: &Key) -> Result<Option<&'a Object>, Unavailable> {
    Ok(observed.read(&Source::all(key.kind.clone()))?.get(&key.namespace, &key.name))
}

#[test]
fn trusting_the_cache_that_nothing_is_left_is_caught() {
    let mut scenario = hub(NEIGHBOURS, &[cluster("c")], &[&apply(work("c", "w")), DETACH, GONE]);
    join_edits(&mut scenario);
    assert_breaks(scenario, "a cluster is released only when teardown is complete", |right, observed, event| {
        let cluster = cached(observed, &event.subject)?.filter(|cluster| cluster.is_terminating());
        edit_actions(right.decide(observed, event), |action| match &action.effect {
            Effect::Ask(Ask { question: Question::List(_), .. }) => {
                Action::update(cluster?, "the cache shows nothing", |json| retain_finalizers(json, |_| false))
            }
            _ => Some(action),
        })
    });
}

#[test]
fn stripping_the_crd_work_without_waiting_for_a_slow_agent_is_caught() {
    let scenario = hub("", &[cluster("c"), valid_secret("c")], &[DETACH, GONE]);
    assert_breaks(
        scenario,
        "unless forced, only a CRD work that shows Deleting is stripped",
        |right, observed, event| {
            let mut actions = right.decide(observed, event)?;
            let is_detaching = cached(observed, &event.subject)?.is_some_and(Object::is_terminating);
            let crds = cached(observed, &crds_key("c"))?.filter(|_| is_detaching);
            if let Some((crds, deleted)) = crds.zip(crds.and_then(Object::deleted_at)) {
                let limit = deleted + Duration::seconds(5);
                let strip = Action::update(crds, "it has had its time", |json| retain_finalizers(json, |_| false));
                actions.extend(if event.now < limit { Some(Action::wait_until(limit, "")) } else { strip });
            }
            Ok(actions)
        },
    );
}

#[test]
fn stripping_only_what_this_process_remembers_deleting_is_caught() {
    let scenario = hub(NEIGHBOURS, &[unavailable("c"), held_work("c", "w")], &[DETACH]);
    assert_breaks(scenario, "a forced detach completes without any agent", |right, observed, event| {
        let work = WORK.key("c", "w");
        let remembers = observed.attempt(&work, Verb::Delete).is_some();
        edit_actions(right.decide(observed, event), |action| {
            let is_strip = action.write().is_some_and(|write| *write.key() == work && write.verb() == Verb::Update);
            (remembers || !is_strip).then_some(action)
        })
    });
}

#[test]
fn quoting_a_kubeconfig_in_an_event_is_caught() {
    let finding = assert_caught(evenkeel_tests::shipped_scenario("works-hosted"), "works", |right, observed, event| {
        let secrets = observed.read(&Source::all(kinds::SECRET).named(AUTO_IMPORT_SECRET))?;
        let quote = |secret: &Object| Notice::normal(secret, "Used", secret["data"]["kubeconfig"].text());
        edit_actions(right.decide(observed, event), |action| Some(action.noting(secrets.all().map(quote))))
    });
    assert_eq!(finding.violation.rule, "no status or Event shows a secret value");
}
