//! The paths that an Ingress or Routes lead to Pulp. Only the image knows those of its plugins.

use serde::{Deserialize, Serialize};

use super::component::{Area, Component};
use super::halt::Step;
use super::names::*;
use super::plan::{Plan, Weight, work_on};
use super::settings::Paths;
use super::site::Site;
use crate::prelude::*;

const ASK_AGAIN_AFTER: Duration = Duration::minutes(1);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    pub(super) name: Text,
    pub(super) path: Text,
    pub(super) service_name: Text,
    pub(super) target_port: Text,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub(super) rewrite: Text,
}

/// What one image said. It is kept on the main Ingress or Route, so that no restart has to ask again.
#[derive(Serialize, Deserialize)]
pub(super) struct Plugins {
    image: Text,
    pub(super) entries: Vec<Entry>,
}

impl Entry {
    /// Paths and rewrites end up in nginx directives, where a space, quote, brace or semicolon would end them.
    fn is_sound(&self) -> bool {
        let is_path = |text: &str| text.chars().all(|c| c.is_ascii_graphic() && !"\"'\\;{}#".contains(c));
        self.name.split('.').all(is_dns_label)
            && self.path.starts_with('/')
            && is_path(&self.path)
            && is_path(&self.rewrite)
    }
}

pub(super) fn fixed(site: &Site<'_>, paths: &Paths) -> Vec<Entry> {
    let entry = |name, path: &str, component: Component, port| Entry {
        name,
        path: path.into(),
        service_name: site.service_name(component),
        target_port: format!("{}-{port}", component.name()).into(),
        rewrite: Text::default(),
    };
    vec![
        entry(site.named("content"), &paths.content, Component::Content, CONTENT_PORT),
        entry(site.named("api-v3"), &paths.api, Component::Api, API_PORT),
        entry(site.named("auth"), "/auth/login/", Component::Api, API_PORT),
        entry(site.name.into(), "/", Component::Api, API_PORT),
    ]
}

/// The newest paths known, which are kept on `main`. While those of the running image are not, that is a gap.
pub(super) fn discover(plan: &mut Plan<'_>, area: Area, main: &Key, component: Component) -> Step<Option<Plugins>> {
    let site = plan.site;
    let record = site.find(main)?.and_then(|main| main.annotation(PLUGIN_PATHS));
    let recorded = record.and_then(|record| serde_json::from_str::<Plugins>(record).ok());
    let recorded = recorded.filter(|plugins| plugins.entries.iter().all(Entry::is_sound));
    let running = running_images(site, component)?;
    let reason = work_on(area, main, site.find(main)?.is_some());
    if recorded
        .as_ref()
        .is_some_and(|known| running.is_empty() || running.iter().any(|(_, image)| *image == known.image))
    {
        return Ok(recorded);
    }
    let Some((pod, image)) = running.into_iter().next() else {
        let lack = format!("no {} pod is running that could tell the plugins' paths", component.name());
        plan.gap(area, Weight::Rollout, &reason, lack);
        let wait = Action::wait_for(site.workload_key(component), "only a running pod can tell the plugins' paths");
        plan.actions.push(wait.advising(format!("check that spec.{}.replicas is at least 1", component.name())));
        return Ok(None);
    };
    let command = vec!["/usr/bin/route_paths.py".into(), site.name.into()];
    let ask = Question::Exec { pod: pod.key().clone(), container: component.name().into(), command }.on(image.clone());
    let mut next = Action::ask(ask.clone(), "only the image knows its plugins' paths");
    let trouble = match site.observed.answer(&ask) {
        Some(Answer { result: Ok(reply), at }) => {
            let printed = if let Reply::Text(text) = reply { text.as_str() } else { "" };
            match serde_json::from_str::<Vec<Entry>>(printed) {
                Ok(entries) if entries.iter().all(Entry::is_sound) => return Ok(Some(Plugins { image, entries })),
                _ if site.now < *at + ASK_AGAIN_AFTER => next = Action::wait_until(*at + ASK_AGAIN_AFTER, next.reason),
                _ => {}
            }
            Some("its output is not a list of plain paths")
        }
        Some(Answer { result: Err(failure), .. }) if failure.is_standing() => Some(failure.error.message.as_str()),
        _ => None,
    };
    plan.actions.push(next);
    match trouble {
        Some(cause) => {
            let cause = format!("cannot tell the plugins' paths with route_paths.py: {cause}");
            plan.blocked(area, pod.key(), &cause, "check the image, and that the operator may use pods/exec");
        }
        None => plan.gap(area, Weight::Rollout, &reason, "the plugins' paths are not known yet"),
    }
    Ok(recorded)
}

/// The running pods of a component's present image, each with what identifies that image best.
fn running_images<'a>(site: &Site<'a>, component: Component) -> Step<Vec<(&'a Object, Text)>> {
    let image_in =
        |pod: &Json| pod["containers"].find("name", component.name()).map(|container| container["image"].text());
    let Some(deployment) = site.find(&site.workload_key(component))? else { return Ok(Vec::new()) };
    let Some(image) = image_in(&deployment["spec"]["template"]["spec"]) else { return Ok(Vec::new()) };
    let mut pods = site.all(kinds::POD)?;
    pods.retain(|pod| {
        pod["status"]["phase"] == "Running" && !pod.is_terminating() && image_in(&pod["spec"]).as_ref() == Some(&image)
    });
    let identify = |pod: &'a Object| {
        let id =
            pod["status"]["containerStatuses"].find("name", component.name()).map(|status| status["imageID"].text());
        (pod, id.filter(|id| !id.is_empty()).unwrap_or_else(|| image.clone()))
    };
    Ok(pods.into_iter().map(identify).collect())
}
