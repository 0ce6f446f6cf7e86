//! Bugs that a calm run does not show, and the search must.

use evenkeel_tests::{Bug, assert_caught, edit_actions};

use super::*;

#[track_caller]
fn assert_breaks(rule: &str, bug: Bug) {
    let finding = assert_caught(shipped_scenario("pulp-takeover"), "pulp", bug);
    assert_eq!(finding.violation.rule, rule);
    assert!(!finding.choices.faults.is_empty(), "it takes no fault to find");
}

#[test]
fn making_a_lost_password_again_is_caught() {
    let rule = "a field key or database password that has been in use is never generated again";
    assert_breaks(rule, |right, observed, event| {
        edit_actions(right.decide(observed, event), |action| match &action.effect {
            Effect::Wait(Wait::For(key)) if key.name == "repo-postgres-configuration" => {
                let recipe = Recipe::Characters { key: "password".into(), alphabet: "ab", length: 32 };
                Some(Action::generate(Object::named(key.clone(), Json::Null), vec![recipe], "it is gone"))
            }
            _ => Some(action),
        })
    });
}

#[test]
fn counting_only_the_jobs_that_this_process_started_is_caught() {
    assert_breaks("a Pulp has at most one unfinished Job of a kind", |right, observed, event| {
        let mut actions = right.decide(observed, event)?;
        let jobs = observed.read(&Source::within(kinds::JOB, "pulp"))?;
        let running =
            jobs.all().filter(|job| job.annotation(JOB_INPUT).is_some() && !job.condition_is_true("Complete"));
        for job in running.filter(|job| observed.attempt(job.key(), Verb::Create).is_none()) {
            let again = job.edited(|json| json["metadata"]["resourceVersion"] = Json::Null);
            actions.push(Action::create(
                Object::named(kinds::JOB.key("pulp", "again"), again.json().clone()),
                "none runs",
            ));
        }
        Ok(actions)
    });
}

#[test]
fn taking_a_slow_migration_for_a_finished_one_is_caught() {
    assert_breaks("no new image is rolled out before its migration has completed", |right, observed, event| {
        let mut actions = right.decide(observed, event)?;
        let jobs = observed.read(&Source::within(kinds::JOB, "pulp"))?;
        let running = jobs.all().find(|job| job.annotation(JOB_INPUT).is_some() && !job.condition_is_true("Complete"));
        if let Some((job, api)) = running.zip(observed.only(&kinds::DEPLOYMENT.key("pulp", "repo-api"))?) {
            let limit = parse_time(&job["metadata"]["creationTimestamp"]).unwrap() + Duration::seconds(10);
            let switch = Action::update(api, "it has had its time", |json| {
                json["spec"]["template"]["spec"]["containers"].items_mut()[0]["image"] =
                    job["spec"]["template"]["spec"]["containers"][0]["image"].clone();
            });
            actions.extend(if event.now < limit { Some(Action::wait_until(limit, "")) } else { switch });
        }
        Ok(actions)
    });
}
