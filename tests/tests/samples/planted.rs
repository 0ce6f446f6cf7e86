use evenkeel_core::controllers::samples::names::*;
use evenkeel_tests::{assert_caught, edit_actions, shipped_scenario};

use super::*;

#[test]
fn reporting_the_version_before_the_samples_are_current_is_caught() {
    let finding = assert_caught(shipped_scenario("samples-upgrade"), "samples", |right, observed, event| {
        let mut actions = right.decide(observed, event)?;
        // It takes a write that was refused for one that is done.
        let awaited = |action: &Action| {
            if let Some(Wait::For(key)) = action.wait() { observed.failure(key).is_some() } else { false }
        };
        if let Some(config) =
            observed.only(&config_key())?.filter(|_| !actions.is_empty() && actions.iter().all(awaited))
        {
            actions.extend(Action::update_status(config, "close enough", |status| {
                status["version"] = observed.facts().release.clone().into()
            }));
        }
        Ok(actions)
    });
    assert_eq!(
        (finding.violation.rule.as_str(), finding.choices.faults.len()),
        ("the version is reported only when every wanted sample is current", 1)
    );
}

#[test]
fn taking_an_unreadable_list_for_a_finished_cleanup_is_caught() {
    let finding = assert_caught(shipped_scenario("samples-disconnected"), "samples", |right, observed, event| {
        let config = observed.only(&config_key())?.filter(|config| config.is_terminating());
        edit_actions(right.decide(observed, event), |action| match (action.wait(), config) {
            (Some(Wait::Source(_)), Some(config)) => {
                Action::update(config, "none seen", |json| retain_finalizers(json, |_| false))
            }
            _ => Some(action),
        })
    });
    assert_eq!(finding.violation.rule, "removal is recorded only when nothing is left to delete");
}

#[test]
fn retrying_a_refused_import_at_once_is_caught() {
    let finding = assert_caught(shipped_scenario("samples-failing-imports"), "samples", |right, observed, event| {
        let request = IMAGE_STREAM_IMPORT.key(SAMPLES_NAMESPACE, event.subject.name.clone());
        edit_actions(right.decide(observed, event), |action| match action.wait() {
            Some(Wait::Until(due)) if observed.failure(&request).is_some() => {
                right.decide(observed, &Event { now: *due, ..event.clone() }).ok()?.pop()
            }
            _ => Some(action),
        })
    });
    assert_eq!(finding.violation.rule, "retries are at least 10 minutes apart");
}

#[test]
fn a_cluster_operator_that_reports_its_own_release_is_caught() {
    let finding = assert_caught(shipped_scenario("samples-upgrade"), "cluster_operator", |right, observed, event| {
        edit_actions(right.decide(observed, event), |action| {
            let Some((before, after)) = action.write().and_then(|write| write.before().zip(write.after())) else {
                return Some(action);
            };
            Action::update_status(before, "", |status| {
                *status = after["status"].clone();
                status["versions"] = json!([{"name": "operator", "version": observed.facts().release}]);
            })
        })
    });
    assert_eq!(finding.violation.rule, "the ClusterOperator's version is never ahead");
}
