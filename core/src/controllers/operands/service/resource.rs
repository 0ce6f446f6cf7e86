//! The extra resources of a service.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::compare::is_same_quantity;
use super::template::Renderer;
use crate::controllers::operands::hold::{Grade, Held, Hold};
use crate::controllers::operands::merge::merge;
use crate::controllers::operands::names::*;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::is_custom;
use crate::controllers::operands::views::{Service, is_kept, is_owned};
use crate::prelude::*;

pub(super) fn apply_all<'a>(scene: Scene<'a>, service: Service<'a>, is_taken: &dyn Fn(&Key) -> bool) -> Progress<'a> {
    let mut resources: Vec<(Key, &Json)> = Vec::new();
    for (key, item) in service.resources() {
        if !resources.iter().any(|(earlier, _)| *earlier == key) {
            resources.push((key, item));
        }
    }
    let (mut progress, mut dependents) = (Progress::default(), Progress::default());
    for (key, item) in &resources {
        let (mut own, mut renderer) = (Progress::default(), Renderer::new(scene, service.config, key));
        let applied = apply(scene, service, (key, item), is_taken, &mut renderer, &mut own);
        own.note(applied);
        own.actions.extend(renderer.marks());
        (own.skipped, own.holds) = own.holds.into_iter().partition(|hold| hold.is_forbidden() && hold.concerns(key));
        let lacks_sibling =
            renderer.missed.iter().any(|missed| missed != key && resources.iter().any(|it| it.0 == *missed));
        if lacks_sibling { dependents.absorb(own) } else { progress.absorb(own) }
    }
    // What reads a resource that is about to exist waits for it, or it would be written twice and a Job run twice.
    if !progress.holds.iter().any(|hold| hold.grade == Grade::Passing) {
        progress.absorb(dependents);
    }
    progress
}

fn apply<'a>(
    scene: Scene<'a>,
    service: Service<'a>,
    (key, item): (&Key, &Json),
    is_taken: &dyn Fn(&Key) -> bool,
    renderer: &mut Renderer<'a>,
    progress: &mut Progress<'a>,
) -> Held<()> {
    let live = scene.peek(key)?;
    if let Some(live) = live {
        let is_adopted = item["labels"][CONTROL_LABEL] == "true";
        if item["force"] == Json::Bool(false) || !(is_owned(live) || is_adopted) || is_taken(key) {
            return Ok(());
        }
        if live.is_terminating() {
            return Err(Hold::terminating(live));
        }
    }
    let rendered = renderer.render(&item["data"])?;
    if !rendered.is_object() && !rendered.is_null() {
        return Err(Hold::failed(service.config.key(), format!("the data of {key} is not an object")));
    }
    let hash = (!rendered.is_null()).then(|| hash(&rendered));
    let (body, metadata) = (body(key, &rendered), metadata(scene, renderer, key, item, &rendered, hash.as_deref())?);
    let reason = format!("service {} of {} lists it", service.json["name"].str(), service.config.key());
    let is_current = hash.is_none() || live.and_then(|live| live.annotation(HASH_ANNOTATION)) == hash.as_deref();
    let write = match live {
        None => Some(Action::create(Object::named(key.clone(), merge(&body, &metadata)), reason)),
        // A Job cannot be changed, only run again. One that is being adopted becomes ours first.
        Some(job) if key.kind == kinds::JOB && !is_current => match is_owned(job) {
            _ if is_kept(job) => None,
            true => Action::delete(job, Propagation::Background, "its description has changed, so it has to run again"),
            false => Action::update(job, reason, |json| json["metadata"]["labels"][CONTROL_LABEL] = "true".into()),
        },
        Some(live) => Action::update(live, reason, |json| {
            for (field, value) in body.fields().iter().filter(|_| key.kind != kinds::JOB) {
                let stored = &live[field.as_str()];
                json[field.as_str()] =
                    if is_current { as_stored(stored, &merge(stored, value), key) } else { value.clone() };
            }
            conform(json, &metadata);
        }),
    };
    progress.write(scene, write, renderer.is_sensitive);
    Ok(())
}

/// Go's encoding of the data, hashed. With any other, taking over would run every Job again.
fn hash(rendered: &Json) -> String {
    let escape = |text: String, special: char| text.replace(special, &format!("\\u{:04x}", u32::from(special)));
    short_hash(&['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(rendered.to_string(), escape))
}

/// The top-level fields that the data sets.
fn body(key: &Key, rendered: &Json) -> Json {
    let mut body = merge(&Json::object(), rendered);
    ["apiVersion", "kind", "metadata", "status"].iter().for_each(|field| drop(body.remove(field)));
    // The server folds `stringData` into `data`, where it then has to be compared.
    if key.kind == kinds::SECRET {
        for (name, value) in body.remove("stringData").unwrap_or_default().fields() {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            body["data"][name.as_str()] = BASE64_STANDARD.encode(text).into();
        }
    }
    body
}

/// An object that holds only the metadata to add.
fn metadata<'a>(
    scene: Scene<'a>,
    renderer: &mut Renderer<'a>,
    key: &Key,
    item: &Json,
    rendered: &Json,
    hash: Option<&str>,
) -> Held<Json> {
    let mut metadata = Json::object();
    for field in ["labels", "annotations"] {
        metadata.set_or_omit(field, merge(&merge(&Json::Null, &rendered["metadata"][field]), &item[field]));
    }
    metadata["labels"][CONTROL_LABEL] = "true".into();
    if let Some(hash) = hash {
        metadata["annotations"][HASH_ANNOTATION] = hash.into();
    }
    for reference in item["ownerReferences"].items() {
        let owner_key = Kind::of(reference).key(key.namespace.clone(), reference["name"].text());
        let Some(owner) = scene.peek(&owner_key)? else {
            renderer.missed.push(owner_key.clone());
            return Err(Hold::failed(&owner_key, format!("{owner_key}, the owner of {key}, does not exist")));
        };
        let reference =
            if reference["controller"].is_true() { controller_reference(owner) } else { owner_reference(owner) };
        metadata["ownerReferences"].items_mut().push(reference);
    }
    Ok(Json::from_iter([("metadata", metadata)]))
}

/// What Kubernetes would store of `wanted`, going by what it has stored: its own kinds drop empty values and rewrite
/// quantities, and neither is drift.
fn as_stored(stored: &Json, wanted: &Json, key: &Key) -> Json {
    fn visit(stored: &Json, wanted: &Json, holds_quantities: bool) -> Json {
        match wanted {
            Json::Object(_) if !wanted.is_empty() => {
                let field = |(name, value): &(Text, Json)| {
                    let holds_quantities =
                        holds_quantities || ["requests", "limits", "hard", "sizeLimit"].contains(&name.as_str());
                    (name.clone(), visit(&stored[name.as_str()], value, holds_quantities))
                };
                wanted.fields().iter().map(field).filter(|(_, value)| !value.is_null()).collect()
            }
            Json::Array(items) if !items.is_empty() => {
                let item = |(at, item): (usize, &Json)| {
                    if item.is_object() { visit(&stored[at], item, false) } else { item.clone() }
                };
                items.iter().enumerate().map(item).collect()
            }
            _ if stored.is_null()
                && (wanted.is_empty() || *wanted == Json::Bool(false) || wanted.as_i64() == Some(0)) =>
            {
                Json::Null
            }
            _ if holds_quantities && is_same_quantity(stored, wanted) => stored.clone(),
            _ => wanted.clone(),
        }
    }
    if is_custom(&key.kind) { wanted.clone() } else { visit(stored, wanted, false) }
}
