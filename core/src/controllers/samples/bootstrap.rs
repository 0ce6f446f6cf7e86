//! Creating the Config when there is none: Managed if the samples could be imported, Removed if not.

use super::names::*;
use super::policy;
use super::views::Settings;
use crate::prelude::*;

const PROXY_PATIENCE: Duration = Duration::seconds(20);
const PROBE_EVERY: Duration = Duration::seconds(20);
const PROBE_PATIENCE: Duration = Duration::minutes(5);

enum Start {
    Managed,
    Removed,
    RegistryInaccessible,
}

pub(super) fn decide(observed: &Observed<'_>, now: Time) -> Decision {
    let facts = observed.facts();
    let create = |start, why: &str| Ok(vec![create_config(facts, start, why)]);
    if facts.ipv6 {
        return create(Start::Removed, "the registries cannot be reached over IPv6");
    }
    let policy = observed.only(&image_policy_key())?;
    if let Some(refused) = [DEFAULT_REGISTRY, "quay.io"].into_iter().find(|registry| !policy::allows(policy, registry))
    {
        return create(Start::RegistryInaccessible, &format!("the image policy refuses {refused}"));
    }
    let read_proxy = Question::Get(proxy_key()).on("bootstrap");
    match observed.answer(&read_proxy).map(|answer| &answer.result) {
        Some(Ok(reply)) if reply.object().is_some_and(is_in_use) => {
            return create(Start::Managed, "the cluster has a proxy");
        }
        Some(Ok(_)) => {}
        Some(Err(failure)) if failure.error.is_not_found() || failure.latest - failure.since >= PROXY_PATIENCE => {}
        _ => return Ok(vec![Action::ask(read_proxy, "behind a proxy the registry is not probed")]),
    }
    let target =
        facts.variable(PROBE_TARGET_VARIABLE).map_or_else(|| format!("{DEFAULT_REGISTRY}:443").into(), Text::from);
    let probe = Question::Probe(target.clone()).on("bootstrap");
    match observed.answer(&probe).map(|answer| &answer.result) {
        Some(Ok(_)) => create(Start::Managed, &format!("{target} answers")),
        Some(Err(failure)) if failure.latest - failure.since >= PROBE_PATIENCE => {
            create(Start::RegistryInaccessible, &format!("{target} has not answered for 5 minutes"))
        }
        Some(Err(failure)) if now < failure.latest + PROBE_EVERY => {
            let reason = format!("{target} does not answer ({}); it is probed again then", failure.error);
            Ok(vec![Action::wait_until(failure.latest + PROBE_EVERY, reason)])
        }
        _ => Ok(vec![Action::ask(probe, "the samples are installed only if their registry can be reached")]),
    }
}

fn is_in_use(proxy: &Object) -> bool {
    ["httpProxy", "httpsProxy"].iter().any(|field| !proxy["status"][*field].is_empty())
}

fn create_config(facts: &Facts, start: Start, why: &str) -> Action {
    let state = if matches!(start, Start::Managed) { "Managed" } else { "Removed" };
    let mut config = json!({
        "metadata": {"finalizers": [FINALIZER]},
        "spec": {"managementState": state, "architectures": Settings::default().architectures_on(facts)},
    });
    if matches!(start, Start::RegistryInaccessible) {
        config["metadata"]["annotations"][INACCESSIBLE_ANNOTATION] = "true".into();
    }
    Action::create(
        Object::named(config_key(), config),
        format!("there is none, and it starts as {state} because {why}"),
    )
}

/// Whether the Config carries the mark. The Go operator kept it only in the ClusterOperator's reason.
pub(super) fn is_marked(config: &Object, cluster_operator: Option<&Object>) -> bool {
    match config.annotation(INACCESSIBLE_ANNOTATION) {
        Some(mark) => mark == "true",
        None => cluster_operator
            .and_then(|reported| reported.condition("Available"))
            .is_some_and(|condition| condition["reason"] == INACCESSIBLE_REASON),
    }
}

/// Whether the samples are Removed because their registry could not be used at bootstrap.
pub(crate) fn is_registry_inaccessible(config: &Object, cluster_operator: Option<&Object>) -> bool {
    config["spec"]["managementState"] == "Removed" && is_marked(config, cluster_operator)
}
