//! One stream's failing imports: recording them in a ConfigMap, and retrying, which OpenShift itself never does.

use super::mode::{Mode, Wanted};
use super::names::*;
use super::sample::{self, Standing};
use super::shipped::Shipped;
use super::sources::{own_config_maps, samples_of};
use super::views::Settings;
use crate::prelude::*;

/// The alerts expect at least two retries in any half hour.
const RETRY_EVERY: Duration = Duration::minutes(10);

pub(super) fn decide(observed: &Observed<'_>, name: &str, now: Time) -> Decision {
    let key = IMAGE_STREAM.key(SAMPLES_NAMESPACE, name);
    let stream = observed.read(&samples_of(IMAGE_STREAM))?.get(SAMPLES_NAMESPACE, name);
    let record = observed.read(&own_config_maps())?.get(OPERATOR_NAMESPACE, name);
    let failures = stream.map_or_default(failing_tags);
    if failures.is_empty() && record.is_none() {
        return Ok(Vec::new());
    }
    // Read in every mode, so that the time of the last retry is kept for as long as the stream fails.
    let last_retry = observed.attempt(&IMAGE_STREAM_IMPORT.key(SAMPLES_NAMESPACE, name), Verb::Create);
    let discard = |spec: &Settings, reason: &str| {
        let ours = record.filter(|record| is_ours(record, observed.facts(), spec));
        Ok(ours.and_then(|record| Action::delete(record, Propagation::Background, reason)).into_iter().collect())
    };
    let wanted = match Mode::observe(observed)? {
        Mode::HandsOff => return Ok(Vec::new()),
        Mode::Clean(spec) => return discard(spec, "the samples are being removed"),
        Mode::Manage(wanted) => wanted,
    };
    let stream = match (sample::standing(&key, stream, &wanted), stream) {
        _ if failures.is_empty() => return discard(wanted.spec, "the stream has no failing imports"),
        (Standing::Settled, Some(stream)) if wanted.file(&key).is_some() => stream,
        // The record would only come back once the stream is current.
        (Standing::Outdated { .. }, _) if !observed.failure(&key).is_some_and(Failure::is_standing) => {
            return Ok(Vec::new());
        }
        _ => return discard(wanted.spec, "the stream is not a current sample"),
    };
    let tags = tags_to_retry(stream, &failures);
    let retry = (!tags.is_empty()).then(|| match last_retry.map(|last| last.at + RETRY_EVERY) {
        Some(due) if now < due => Action::wait_until(due, format!("the failing imports of {name} are retried then")),
        _ => Action::create(import_request(stream, &tags), format!("retry the failing tags {}", tag_names(&failures)))
            .counting(super::metrics::retries(name, tags.len())),
    });
    Ok(keep_record(record, name, failures, observed.facts(), &wanted).into_iter().chain(retry).collect())
}

/// The streams that have an error ConfigMap, sorted.
pub(crate) fn failing_streams<'a>(observed: &'a Observed<'_>) -> Result<Vec<&'a str>, Unavailable> {
    Ok(observed.read(&own_config_maps())?.all().filter(|map| is_labelled(map)).map(Object::name).collect())
}

fn is_labelled(map: &Object) -> bool {
    map.label(ERROR_LABEL) == Some("true") && map.name() != MIRROR_LIST
}

/// The Go operator also leaves empty, unlabelled ConfigMaps named after streams. Anything else is someone else's.
pub(super) fn is_ours(map: &Object, facts: &Facts, spec: &Settings) -> bool {
    let stream = IMAGE_STREAM.key(SAMPLES_NAMESPACE, map.name());
    let is_shipped =
        || Shipped::of(facts, &spec.architectures_on(facts)).is_ok_and(|shipped| shipped.get(&stream).is_some());
    is_labelled(map) || (map["data"].is_empty() && map["binaryData"].is_empty() && is_shipped())
}

fn keep_record(
    record: Option<&Object>,
    name: &str,
    failures: Json,
    facts: &Facts,
    wanted: &Wanted<'_>,
) -> Option<Action> {
    let reason = format!("imports fail for tags {}", tag_names(&failures));
    let fill = |json: &mut Json| {
        json["metadata"]["labels"][ERROR_LABEL] = "true".into();
        json["data"] = failures;
    };
    match record {
        None => Some(Action::create(Object::named(error_record_key(name), Json::Null).edited(fill), reason)),
        Some(record) if is_ours(record, facts, wanted.spec) => Action::update(record, reason, fill),
        Some(_) => None,
    }
}

fn tag_names(failures: &Json) -> String {
    failures.fields().iter().map(|(tag, _)| tag.as_str()).collect::<Vec<_>>().join(", ")
}

/// Each failing tag, with its message. A repeated failure keeps its old generation, so the spec's plays no part.
fn failing_tags(stream: &Object) -> Json {
    let failure = |tag: &Json| {
        let generation = |condition: &Json| condition["generation"].as_i64().unwrap_or_default();
        let failed = |condition: &Json| condition["status"] == "False";
        let newest =
            tag["conditions"].items().iter().max_by_key(|condition| (generation(condition), failed(condition)))?;
        (failed(newest) && generation(newest) > 0).then(|| (tag["tag"].text(), newest["message"].text().into()))
    };
    stream["status"]["tags"].items().iter().filter_map(failure).collect()
}

fn tags_to_retry<'a>(stream: &'a Object, failures: &Json) -> Vec<&'a Json> {
    let mut tags: Vec<&Json> = failures.fields().iter().filter_map(|(tag, _)| resolve(stream, tag)).collect();
    tags.sort_by_key(|tag| tag["name"].str());
    tags.dedup();
    tags
}

/// One request for all tags: a second would be refused once the first had changed the stream.
fn import_request(stream: &Object, tags: &[&Json]) -> Object {
    let image = |tag: &&Json| {
        let mut image = json!({
            "from": {"kind": "DockerImage", "name": tag["from"]["name"]},
            "to": {"name": tag["name"]},
            "referencePolicy": {"type": "Local"},
        });
        image.set_or_omit("importPolicy", tag["importPolicy"].clone());
        image
    };
    // With the version, the call cannot bring back a stream that was deleted meanwhile.
    let request = json!({
        "metadata": {"resourceVersion": stream["metadata"]["resourceVersion"]},
        "spec": {"import": true, "images": tags.iter().map(image).collect::<Json>()},
    });
    Object::named(IMAGE_STREAM_IMPORT.key(SAMPLES_NAMESPACE, stream.name()), request)
}

/// Follows aliases within the stream to the tag that names an image.
fn resolve<'a>(stream: &'a Object, start: &str) -> Option<&'a Json> {
    let mut name = start;
    // A longer chain is a cycle.
    for _ in stream["spec"]["tags"].items() {
        let tag = super::tags::entry(stream, name)?;
        let target = tag["from"]["name"].str();
        name = match (tag["from"]["kind"].str(), target.split_once(':').unwrap_or((stream.name(), target))) {
            ("DockerImage", _) => return Some(tag),
            ("ImageStreamTag", (owner, "")) if owner == stream.name() => "latest",
            ("ImageStreamTag", (owner, next)) if owner == stream.name() => next,
            _ => return None,
        };
    }
    None
}
