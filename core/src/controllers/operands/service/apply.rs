//! Applying one service: its extra resources, and then the operator's examples with the service laid over them.

use super::resource;
use super::template::Renderer;
use crate::controllers::operands::hold::{Held, Hold};
use crate::controllers::operands::merge::merge;
use crate::controllers::operands::names::*;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::views::{Service, examples, is_owned};
use crate::prelude::*;

/// A shared custom resource.
pub(super) struct Operand<'a> {
    pub(super) key: Key,
    example: &'a Json,
    configured: &'a Json,
}

pub(super) fn example_key(example: &Json, namespace: &str) -> Key {
    Kind::of(example).key(namespace, example["metadata"]["name"].text())
}

/// The examples of a CSV that a service configures. Of two with one name, the first counts.
pub(super) fn operands<'a>(service: Service<'a>, csv: &'a Object) -> Held<Vec<Operand<'a>>> {
    let mut found: Vec<Operand<'a>> = Vec::new();
    if service.json["spec"].fields().is_empty() {
        return Ok(found);
    }
    let examples =
        examples(csv).as_ref().map_err(|cause| Hold::failed(csv.key(), format!("{}: {cause}", csv.key())))?;
    for example in examples.items().iter().filter(|example| !example["spec"].is_null()) {
        let key = example_key(example, service.config.namespace());
        if let Some(configured) = service.spec_for(&key.kind)
            && !found.iter().any(|earlier| earlier.key == key)
        {
            found.push(Operand { key, example, configured });
        }
    }
    Ok(found)
}

/// An existing object that `is_taken` is described by someone of higher rank, and is left to them.
pub(in super::super) fn apply<'a>(
    scene: Scene<'a>,
    service: Service<'a>,
    csv: &'a Object,
    is_taken: &dyn Fn(&Key) -> bool,
) -> Progress<'a> {
    let mut progress = Progress::default();
    if progress.note(check_supported(service)).is_none() {
        return progress;
    }
    progress.absorb(resource::apply_all(scene, service, is_taken));
    if !progress.is_done() {
        return progress;
    }
    for operand in progress.note(operands(service, csv)).unwrap_or_default() {
        let applied = apply_operand(scene, service, &operand, is_taken, &mut progress);
        progress.note(applied);
    }
    progress
}

fn check_supported(service: Service<'_>) -> Held<()> {
    for (key, item) in service.resources() {
        if !item["optionalFields"].is_empty() {
            return Err(Hold::unsupported(service.config.key(), "optionalFields"));
        }
        if (key.kind.group(), key.kind.name()) == ("route.openshift.io", "Route") {
            return Err(Hold::unsupported(service.config.key(), "a Route resource"));
        }
    }
    Ok(())
}

fn apply_operand<'a>(
    scene: Scene<'a>,
    service: Service<'a>,
    Operand { key, example, configured }: &Operand<'_>,
    is_taken: &dyn Fn(&Key) -> bool,
    progress: &mut Progress<'a>,
) -> Held<()> {
    let live = scene.peek(key)?;
    if let Some(live) = live.filter(|live| live.is_terminating()) {
        return Err(Hold::terminating(live));
    }
    progress.operands.extend(live.filter(|live| is_owned(live)));
    if live.is_some_and(|live| !is_owned(live) || is_taken(key)) {
        return Ok(());
    }
    let mut renderer = Renderer::new(scene, service.config, key);
    let configured = renderer.render(configured)?;
    // Laid over nothing first, which drops the nulls that the server would.
    let example = merge(&Json::Null, example);
    let reason = format!("service {} of {} describes it", service.json["name"].str(), service.config.key());
    let write = match live {
        Some(live) => Action::update(live, reason, |json| {
            json["spec"] = merge(&merge(&example["spec"], &live["spec"]), &configured);
        }),
        None => {
            let mut json = example.clone();
            json["metadata"] = ["labels", "annotations", "finalizers"]
                .into_iter()
                .filter_map(|field| Some((field, example["metadata"].get(field)?.clone())))
                .collect();
            json["metadata"]["labels"][CONTROL_LABEL] = "true".into();
            json["spec"] = merge(&example["spec"], &configured);
            Some(Action::create(Object::named(key.clone(), json), reason))
        }
    };
    progress.write(scene, write, renderer.is_sensitive);
    progress.actions.extend(renderer.marks());
    Ok(())
}
