//! Planted bugs, each of which the search has to catch.

use evenkeel_tests::{Bug, assert_caught, edit_actions, shipped_scenario};

use super::*;

#[track_caller]
fn broken_promise(scenario: &str, bug: Bug) -> (String, usize) {
    let finding = assert_caught(shipped_scenario(scenario), "operands", bug);
    (finding.violation.rule.to_string(), finding.choices.faults.len())
}

fn all<'a>(observed: &'a Observed<'_>, kind: Kind) -> Vec<&'a Object> {
    observed.read(&Source::all(kind)).map_or_default(|objects| objects.all().collect())
}

#[test]
fn deleting_the_csv_without_waiting_for_its_operands_is_caught() {
    let (rule, _) = broken_promise("operands-shared", |right, observed, event| {
        let (mut actions, csvs) = (right.decide(observed, event)?, all(observed, CSV));
        let is_held = |action: &Action| action.to_string().contains("Database platform/shared: it is deleted");
        if event.subject.kind == SUBSCRIPTION && actions.iter().any(is_held) {
            actions
                .extend(csvs.into_iter().filter_map(|csv| Action::delete(csv, Propagation::Background, "too early")));
        }
        Ok(actions)
    });
    assert_eq!(rule, "an operator outlives its operands");
}

#[test]
fn taking_an_unreadable_subscription_list_for_an_empty_one_is_caught() {
    let (rule, faults) = broken_promise("operands-registry-deleted", |right, observed, event| {
        let (actions, requests) = (right.decide(observed, event)?, all(observed, REQUEST));
        let is_blind =
            actions.iter().any(|it| matches!(it.wait(), Some(Wait::Source(source)) if source.kind == SUBSCRIPTION));
        let leaving = requests.into_iter().find(|it| *it.key() == event.subject && it.is_terminating() && is_blind);
        Ok(leaving
            .and_then(|it| Action::update(it, "no claim in sight", |json| retain_finalizers(json, |_| false)))
            .map_or(actions, |it| vec![it]))
    });
    assert_eq!((rule.as_str(), faults), ("a request keeps its finalizer while it has a claim", 1));
}

#[test]
fn marking_a_restart_as_done_while_it_is_still_being_made_is_caught() {
    let (rule, faults) = broken_promise("operands-secret-rotation", |right, observed, event| {
        let (mut actions, secrets) = (right.decide(observed, event)?, all(observed, kinds::SECRET));
        if actions.iter().filter_map(Action::write).any(|write| write.key().kind == kinds::DEPLOYMENT) {
            let clear = |json: &mut Json| drop(json["metadata"]["annotations"].remove(RESTART_PENDING_ANNOTATION));
            let pending = secrets.into_iter().filter(|it| it.annotation(RESTART_PENDING_ANNOTATION).is_some());
            actions.extend(pending.filter_map(|copy| Action::update(copy, "as good as done", clear)));
        }
        Ok(actions)
    });
    assert_eq!((rule.as_str(), faults), ("every expectation is met", 1));
}

#[test]
fn copying_the_private_secret_is_caught() {
    let (rule, _) = broken_promise("operands-secret-rotation", |right, observed, event| {
        edit_actions(right.decide(observed, event), |action| match action.write().map(Write::call) {
            Some(Call::Create(copy)) if *copy.kind() == kinds::SECRET => {
                let private = copy.edited(|json| json["data"]["password"] = "YWRtaW4tcGFzc3dvcmQ=".into());
                Some(Action::create(
                    Object::named(kinds::SECRET.key("billing", "admin"), private.json().clone()),
                    "it was named",
                ))
            }
            _ => Some(action),
        })
    });
    assert_eq!(rule, "a binding goes only where its key allows");
}
