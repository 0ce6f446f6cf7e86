//! OpenShift's image importer, and the registries that it pulls from. `break: HOST` takes a registry down.

use std::collections::BTreeMap;

use evenkeel_core::controllers::samples::names::*;
use evenkeel_core::prelude::*;

use super::streams::{generation, imported_generation, registry_of, status_of};
use crate::actors::{Actor, Stage};
use crate::api::Change;

#[derive(Clone)]
pub(super) struct Importer;

/// The tags that have changed since they were last tried. A failure counts as a try, so it never retries.
fn pending(stream: &Object) -> impl Iterator<Item = &Json> {
    stream["spec"]["tags"].items().iter().filter(|tag| {
        tag["from"]["kind"] == "DockerImage"
            && !tag["reference"].is_true()
            && generation(tag) > imported_generation(stream, tag["name"].str())
    })
}

impl Actor for Importer {
    fn name(&self) -> &'static str {
        "importer"
    }

    fn role(&self) -> &'static str {
        "imports every new or changed tag, and the registries answer"
    }

    fn concerns(&mut self, change: &Change) -> Vec<Key> {
        let streams = change.new.iter().filter(|object| *object.kind() == IMAGE_STREAM);
        streams.filter(|stream| pending(stream).next().is_some()).map(|stream| stream.key().clone()).collect()
    }

    fn act(&mut self, subject: &Key, stage: &mut Stage<'_>) {
        if let Some(stream) = stage.get(subject) {
            import(stage, &stream, &pending(&stream).collect::<Vec<_>>());
        }
    }

    fn answer(&mut self, question: &Question, stage: &mut Stage<'_>) -> Option<Result<Reply, ApiError>> {
        let Question::Probe(target) = question else { return None };
        let down = stage.is_broken(target) || stage.is_broken(target.trim_end_matches(":443"));
        Some(if down { Err(ApiError::no_reply("connection timed out")) } else { Ok(Reply::Done) })
    }
}

/// What creating an ImageStreamImport does. A registry's failure is still a successful call.
pub(super) fn import_call(stage: &mut Stage<'_>, request: &Object) -> Result<(), ApiError> {
    let key = IMAGE_STREAM.key(request.namespace(), request.name());
    let images = request["spec"]["images"].items();
    let stream = match (stage.get(&key), request.version()) {
        (Some(stream), version) if version == 0 || version == stream.version() => stream,
        (Some(_), _) => {
            return Err(ApiError::new(409, "Conflict", format!("{key} has been modified since it was read")));
        }
        (None, 1..) => return Err(ApiError::new(404, "NotFound", format!("{key} not found"))),
        (None, 0) => {
            let tags: Json =
                images.iter().map(|image| json!({"name": image["to"]["name"], "from": image["from"]})).collect();
            let stream = Object::named(key, json!({"spec": {"tags": tags}}));
            return stage.cluster.execute(&Call::Create(stream), "an import named it").map(drop);
        }
    };
    let requests: BTreeMap<&str, &Json> = images.iter().rev().map(|image| (image["to"]["name"].str(), image)).collect();
    let request_for = |tag: &Json| requests.get(tag["name"].str()).copied();
    let tags: Vec<&Json> = stream["spec"]["tags"].items().iter().filter(|tag| request_for(tag).is_some()).collect();
    let Some(imported) = import(stage, &stream, &tags) else { return Ok(()) };
    stage.perform(Action::update(&imported, "a successful import sets the tag's import policy", |json| {
        for tag in json["spec"]["tags"].items_mut() {
            let succeeded =
                status_of(&imported, (*tag)["name"].str()).is_some_and(|status| status["conditions"].is_empty());
            if let Some(image) = request_for(tag).filter(|_| succeeded) {
                tag["importPolicy"] = image["importPolicy"].clone();
            }
        }
    }));
    Ok(())
}

fn import(stage: &mut Stage<'_>, stream: &Object, tags: &[&Json]) -> Option<Object> {
    let (next, now) = (stream.generation() + 1, timestamp(stage.now));
    let (mut statuses, mut failures) = (stream["status"]["tags"].items().to_vec(), 0);
    let mut positions: BTreeMap<Text, usize> =
        statuses.iter().enumerate().rev().map(|(at, it)| (it["tag"].text(), at)).collect();
    for tag in tags {
        let (name, reference) = (tag["name"].str(), &tag["from"]["name"]);
        let at = *positions.entry(name.into()).or_insert_with(|| {
            statuses.push([("tag", name.into())].into_iter().collect());
            statuses.len() - 1
        });
        let (status, is_pending) = (&mut statuses[at], generation(tag) > imported_generation(stream, name));
        if stage.is_broken(registry_of(reference.str())) {
            failures += 1;
            let message = format!("{}: the registry does not answer", reference.str());
            if is_pending || (*status)["conditions"][0]["message"] != message.as_str() {
                status["conditions"] = json!([{
                    "type": "ImportSuccess", "status": "False", "reason": "InternalError", "message": message,
                    "generation": next, "lastTransitionTime": now,
                }]);
            }
        } else if status.remove("conditions").is_some() || is_pending {
            let item =
                [("created", now.clone()), ("dockerImageReference", reference.clone()), ("generation", next.into())];
            status["items"].items_mut().insert(0, item.into_iter().collect());
        }
    }
    let reason = match failures {
        0 => format!("imported {} of its tags", tags.len()),
        _ => format!("{failures} of its tags could not be imported"),
    };
    stage.perform(Action::update_status(stream, reason, |status| status.set_or_omit("tags", statuses)))
}
