//! The samples operator's promises. These share names with the controller, and no logic.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::controllers::samples::names::*;
use evenkeel_core::prelude::*;

use super::streams::tag_of;
use crate::check::{Decided, Invariant, Rest, Verdict, require};

pub(super) fn all() -> Vec<Box<dyn Invariant>> {
    vec![Box::new(Writes), Box::new(EndState), Box::<RetryPace>::default()]
}

fn state(config: &Object) -> &str {
    match config["spec"]["managementState"].str() {
        _ if config.is_terminating() => "Deleted",
        "" | "Force" => "Managed",
        state => state,
    }
}

fn is_skipped(config: &Object, sample: &Key) -> bool {
    let list = if sample.kind == IMAGE_STREAM { "skippedImagestreams" } else { "skippedTemplates" };
    config["spec"][list].items().iter().any(|name| *name == sample.name.as_str())
}

fn is_labelled(sample: &Object) -> bool {
    sample.label(MANAGED_LABEL) == Some("true")
}

fn is_foreign(sample: &Object) -> bool {
    sample.label(MANAGED_LABEL).is_none() && sample.annotation(VERSION_ANNOTATION).is_none()
}

fn folder_of(architecture: &str) -> Option<&str> {
    match architecture {
        "amd64" => Some("x86_64"),
        "arm64" => Some("aarch64"),
        "x86_64" | "ppc64le" | "s390x" => Some(architecture),
        _ => None,
    }
}

fn architectures(config: &Object) -> Vec<&str> {
    let named: Vec<&str> = config["spec"]["architectures"].items().iter().map(Json::str).collect();
    if named.is_empty() { vec!["x86_64"] } else { named }
}

fn has_valid_architectures(config: &Object) -> bool {
    let (applied, named) = (config["status"]["architectures"].items(), architectures(config));
    named.iter().all(|name| folder_of(name).is_some())
        && (applied.is_empty() || applied.iter().map(Json::str).eq(named))
}

fn inventories<'a>(config: &'a Object, facts: &'a Facts) -> impl DoubleEndedIterator<Item = &'a Inventory> {
    architectures(config).into_iter().filter_map(|name| facts.content.inventory(folder_of(name)?).ok())
}

fn wanted<'a>(config: &'a Object, facts: &'a Facts) -> BTreeMap<&'a Key, &'a Object> {
    inventories(config, facts).flatten().filter(|(key, _)| !is_skipped(config, key)).collect()
}

fn is_current(live: &Object, file: &Object, config: &Object, facts: &Facts) -> bool {
    let registry = config["spec"]["samplesRegistry"].str();
    let points_right = |tag: &Json| {
        let shipped = tag["from"]["name"].str();
        tag_of(live, tag["name"].str()).map(|tag| tag["from"]["name"].str()).is_some_and(|actual| {
            if registry.is_empty() || tag["from"]["kind"] != "DockerImage" {
                return actual == shipped;
            }
            actual.starts_with(registry) && actual.rsplit('/').next() == shipped.rsplit('/').next()
        })
    };
    // Of two tags with one name, the server keeps the last.
    let mut seen = BTreeSet::new();
    let mut tags = file["spec"]["tags"].items().iter().rev().filter(|tag| seen.insert(tag["name"].str()));
    is_labelled(live) && live.annotation(VERSION_ANNOTATION) == Some(&facts.release) && tags.all(points_right)
}

/// What may be written, given what the decision had observed.
#[derive(Clone)]
struct Writes;

impl Invariant for Writes {
    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        let (kind, config) = (&decided.write.key().kind, decided.engine.cached(&config_key()));
        match config {
            _ if *kind == kinds::CONFIG_MAP && decided.event.controller == "samples" => {
                config_map_write(decided, config)
            }
            _ if *kind == CLUSTER_OPERATOR => cluster_operator_write(decided, config),
            Some(config) if *kind == CONFIG => config_write(decided, config),
            Some(config) if SAMPLE_KINDS.contains(kind) || *kind == IMAGE_STREAM_IMPORT => {
                sample_write(decided, config)
            }
            None => require(!SAMPLE_KINDS.contains(kind), "no sample is written without a Config"),
            Some(_) => Ok(()),
        }
    }
}

fn sample_write(decided: &Decided<'_>, config: &Object) -> Verdict {
    let (key, before) = (decided.write.key(), decided.write.before());
    let Some(after) = &decided.after else {
        let removable = before.is_some_and(is_labelled) && !is_skipped(config, key);
        return require(
            matches!(state(config), "Removed" | "Deleted") && removable,
            "only managed samples are deleted, and only on removal",
        );
    };
    require(
        state(config) == "Managed" && has_valid_architectures(config),
        "samples are written only under a valid Managed spec",
    )?;
    require(config.has_finalizer(FINALIZER), "the finalizer is stored before any sample")?;
    let policy = decided.engine.cached(&image_policy_key()).filter(|_| config.condition_is_true(SAMPLES_EXIST));
    let blocked = policy.is_some_and(|policy| {
        policy["spec"]["registrySources"]["blockedRegistries"].items().contains(&config["spec"]["samplesRegistry"])
    });
    require(!blocked, "samples are written only under a valid Managed spec")?;
    if key.kind == IMAGE_STREAM_IMPORT {
        return require(after.version() != 0, "an import cannot bring back a deleted stream");
    }
    if is_skipped(config, key) {
        let flipped =
            before.map(|before| before.edited(|json| json["metadata"]["labels"][MANAGED_LABEL] = "false".into()));
        return require(flipped.as_ref() == Some(after), "the only write to a skipped sample flips its label");
    }
    require(
        inventories(config, decided.facts()).any(|shipped| shipped.contains_key(key)),
        "only shipped samples are written",
    )?;
    require(!before.is_some_and(is_foreign), "an admin's own object is never overwritten")?;
    let mut old_tags = before.into_iter().flat_map(|before| before["spec"]["tags"].items());
    require(old_tags.all(|tag| tag_of(after, tag["name"].str()).is_some()), "no update loses a tag")
}

fn config_map_write(decided: &Decided<'_>, config: Option<&Object>) -> Verdict {
    let (key, before) = (decided.write.key(), decided.write.before());
    if key.name == MIRROR_LIST {
        return require(decided.after.is_some(), "the mirror list is never deleted");
    }
    require(
        config.is_some_and(|config| state(config) != "Unmanaged"),
        "no error ConfigMap is written under Unmanaged",
    )?;
    let is_ours = |map: &Object| map.label(ERROR_LABEL) == Some("true") || map["data"].is_empty();
    require(before.into_iter().chain(&decided.after).all(is_ours), "nobody else's ConfigMap is touched")
}

fn config_write(decided: &Decided<'_>, config: &Object) -> Verdict {
    let Some(after) = &decided.after else { return require(false, "the Config is never deleted") };
    require(after["spec"] == config["spec"], "the Config's spec is never changed")?;
    transitions_are_stamped(decided, config, after)?;
    let (facts, engine) = (decided.facts(), decided.engine);
    if state(config) == "Managed" && after["status"]["version"] != config["status"]["version"] {
        let is_done = |(key, file): (&Key, &Object)| {
            engine.cached(key).is_some_and(|live| is_foreign(live) || is_current(live, file, config, facts))
        };
        require(
            wanted(config, facts).into_iter().all(is_done),
            "the version is reported only when every wanted sample is current",
        )?;
    }
    let records_removal =
        after["status"]["managementState"] == "Removed" && config["status"]["managementState"] != "Removed";
    if records_removal || (config.has_finalizer(FINALIZER) && !after.has_finalizer(FINALIZER)) {
        let mut samples = SAMPLE_KINDS.into_iter().flat_map(|kind| engine.cached_in(&kind, SAMPLES_NAMESPACE));
        let is_blind = engine.unsynced().any(|(source, _)| SAMPLE_KINDS.contains(&source.kind));
        let is_clean = !is_blind && !samples.any(|sample| is_labelled(sample) && !is_skipped(config, sample.key()));
        require(is_clean, "removal is recorded only when nothing is left to delete")?;
    }
    Ok(())
}

fn cluster_operator_write(decided: &Decided<'_>, config: Option<&Object>) -> Verdict {
    let (Some(before), Some(after)) = (decided.write.before(), &decided.after) else {
        return require(decided.after.is_some(), "the ClusterOperator is never deleted");
    };
    transitions_are_stamped(decided, before, after)?;
    let version = &after["status"]["versions"][0]["version"];
    let is_recorded = config.is_some_and(|config| config["status"]["version"] == *version);
    require(
        is_recorded || before["status"]["versions"] == after["status"]["versions"],
        "the ClusterOperator's version is never ahead",
    )?;
    let is_sound = config
        .is_some_and(|config| [SAMPLES_EXIST, CONFIGURATION_VALID].iter().all(|kind| config.condition_is_true(kind)));
    let looks_sound = after.condition_is_true("Available") && !after.condition_is_true("Degraded");
    require(!is_sound || looks_sound, "import failures never degrade the operator")
}

fn transitions_are_stamped(decided: &Decided<'_>, before: &Object, after: &Object) -> Verdict {
    let is_stamped = |new: &Json| match before.condition(new["type"].str()).filter(|old| old["status"] == new["status"])
    {
        Some(old) => old["lastTransitionTime"] == new["lastTransitionTime"],
        None => new["lastTransitionTime"] == timestamp(decided.event.now),
    };
    require(
        after["status"]["conditions"].items().iter().all(is_stamped),
        "lastTransitionTime moves exactly when the status does",
    )
}

fn failing_streams<'a>(rest: &'a Rest<'_>, config: &'a Object) -> impl Iterator<Item = &'a Object> {
    let streams = wanted(config, rest.facts()).into_keys().filter_map(|key| rest.server.get(key));
    streams.filter(|stream| {
        !is_foreign(stream)
            && stream["status"]["tags"].items().iter().any(|tag| tag["conditions"][0]["status"] == "False")
    })
}

/// The Config, if it is Managed and nothing that the operator reported stands in its way.
fn unhindered<'a>(rest: &'a Rest<'_>) -> Option<&'a Object> {
    let reports = |config: &Object, kind, status: &str| {
        config.condition(kind).is_some_and(|condition| condition["status"] == status)
    };
    rest.server.get(&config_key()).filter(|config| {
        state(config) == "Managed"
            && !reports(config, CONFIGURATION_VALID, "False")
            && !reports(config, SAMPLES_EXIST, "Unknown")
            && !config.condition(SAMPLES_EXIST).is_some_and(|condition| condition["message"].str().starts_with("error"))
    })
}

/// Where a cluster at rest must be.
#[derive(Clone)]
struct EndState;

impl Invariant for EndState {
    fn at_rest(&self, rest: &Rest<'_>) -> Verdict {
        let Some(config) = rest.server.get(&config_key()) else {
            return require(!rest.timers_ran_out, "a Config exists");
        };
        let facts = rest.facts();
        let reported = rest.server.get(&cluster_operator_key()).map(|reported| &reported["status"]);
        let is_reported = || reported.is_some_and(|status| status["versions"][0]["version"] == facts.release.as_str());
        if matches!(state(config), "Removed" | "Unmanaged") {
            return require(
                config["status"]["managementState"] == state(config) && is_reported(),
                "the state and version are reported",
            );
        }
        let Some(config) = unhindered(rest) else { return Ok(()) };
        for (key, file) in wanted(config, facts) {
            let is_done =
                rest.server.get(key).is_some_and(|live| is_foreign(live) || is_current(live, file, config, facts));
            require(is_done, "every wanted sample becomes current").map_err(|violation| violation.about(key))?;
        }
        require(config.condition_is_true(SAMPLES_EXIST) && is_reported(), "the state and version are reported")?;
        let mirror_list = rest.server.get(&mirror_list_key());
        require(
            mirror_list.is_some_and(|list| list.annotation(VERSION_ANNOTATION) == Some(&facts.release)),
            "the mirror list is current",
        )?;
        let failing: BTreeSet<&str> = failing_streams(rest, config).map(Object::name).collect();
        let recorded =
            rest.server.list(&kinds::CONFIG_MAP, OPERATOR_NAMESPACE).filter(|map| map.label(ERROR_LABEL).is_some());
        let message = reported
            .and_then(|status| status["conditions"].find("reason", "FailedImageImports"))
            .map_or("", |condition| condition["message"].str());
        let named = message.split([':', ';']).nth(1).unwrap_or_default().trim().split_terminator(',');
        require(
            recorded.map(Object::name).eq(failing.iter().copied()) && named.eq(failing),
            "failing streams, error ConfigMaps and the report agree",
        )
    }
}

/// Retries of a stream that keeps failing are 10 to 15 minutes apart.
#[derive(Clone, Default)]
struct RetryPace {
    /// By stream and process, on that process's clock.
    last: BTreeMap<Text, BTreeMap<u32, Time>>,
}

impl Invariant for RetryPace {
    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        let key = decided.write.key();
        if key.kind != IMAGE_STREAM_IMPORT {
            return Ok(());
        }
        let last = self.last.entry(key.name.clone()).or_default().insert(decided.process, decided.event.now);
        // The pause runs from a retry's reply, and a clock that goes back before that comes makes it look short.
        require(
            decided.clock_jumped || last.is_none_or(|last| decided.event.now - last >= Duration::minutes(10)),
            "retries are at least 10 minutes apart",
        )
    }

    fn changed(&mut self, change: &crate::api::Change) {
        let stream = change.object();
        let is_failing = || stream["status"]["tags"].items().iter().any(|tag| !tag["conditions"].is_empty());
        if *stream.kind() == IMAGE_STREAM && !self.last.is_empty() && (change.new.is_none() || !is_failing()) {
            self.last.remove(stream.name());
        }
    }

    fn at_rest(&self, rest: &Rest<'_>) -> Verdict {
        let mut failing = unhindered(rest).into_iter().flat_map(|config| failing_streams(rest, config));
        let last = |stream: &Object| self.last.get(stream.name())?.get(&rest.process).copied();
        require(
            failing.all(|stream| last(stream).is_some_and(|last| rest.now - last <= Duration::minutes(15))),
            "retries are at most 15 minutes apart",
        )
    }
}
