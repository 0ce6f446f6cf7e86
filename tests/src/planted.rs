//! Controllers with a bug put in on purpose, to show that the search has teeth.

use std::sync::Arc;

use evenkeel_core::prelude::*;
use evenkeel_sim::explore::{Explorer, Finding, Search};
use evenkeel_sim::scenario::Scenario;

/// A wrong way to decide. It is handed the right controller, to lean on for the rest.
pub type Bug = fn(&dyn Controller, &Observed<'_>, &Event) -> Decision;

struct Planted(Arc<dyn Controller>, Bug);

impl Controller for Planted {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn watches(&self, facts: &Facts) -> Vec<Source> {
        self.0.watches(facts)
    }

    fn standing_subjects(&self, facts: &Facts) -> Vec<Key> {
        self.0.standing_subjects(facts)
    }

    fn subjects(&self, object: &Object) -> Vec<Key> {
        self.0.subjects(object)
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        self.1(&*self.0, observed, event)
    }

    fn access(&self, facts: &Facts) -> Vec<Access> {
        self.0.access(facts)
    }

    fn lease(&self) -> Text {
        self.0.lease()
    }

    fn secrecy(&self, object: &Object) -> Secrecy {
        self.0.secrecy(object)
    }

    fn secret_copies(&self, objects: &[&Object]) -> Vec<Text> {
        self.0.secret_copies(objects)
    }
}

/// The right decision, with each action replaced by what `edit` makes of it.
pub fn edit_actions(decision: Decision, edit: impl Fn(Action) -> Option<Action>) -> Decision {
    Ok(decision?.into_iter().filter_map(edit).collect())
}

/// Fails unless the default search catches the bug in this controller and shrinks it to three faults or fewer.
/// Returns what it found, so that the test can say which promise should break.
#[track_caller]
pub fn assert_caught(mut scenario: Scenario, controller: &str, bug: Bug) -> Finding {
    let mut controllers = scenario.systems.iter_mut().flat_map(|system| &mut system.bundle.controllers);
    let host = controllers.find(|candidate| candidate.name() == controller).expect("the scenario runs that controller");
    *host = Arc::new(Planted(host.clone(), bug));
    let findings = Explorer::new(&scenario).explore(&Search::default(), &|| ()).findings;
    let finding =
        findings.into_iter().min_by_key(|finding| finding.choices.faults.len()).expect("the search catches the bug");
    assert!(finding.choices.faults.len() <= 3, "not shrunk: {finding:?}");
    finding
}
