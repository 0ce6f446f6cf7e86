//! `evenkeel-operator snapshot`: a dry run, stopped once the controllers have read all that they want to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use evenkeel_core::engine::{Engine, Outgoing, Request, Role};
use evenkeel_core::prelude::*;
use evenkeel_files::{Listed, SnapshotHeader};
use evenkeel_kube::{Client, Driver, Observer};

use crate::cli::Connection;

/// The variables that decide what is read.
const VARIABLES: [&str; 2] = ["WATCH_NAMESPACE", "OPERATOR_NAMESPACE"];

#[derive(Default)]
struct Gathered {
    objects: BTreeMap<Key, Object>,
    listed: BTreeSet<Listed>,
    served: BTreeSet<Kind>,
    unserved: BTreeSet<Kind>,
    failure: Option<anyhow::Error>,
}

impl Gathered {
    fn take(&mut self, source: &Source, result: Result<&[Object], &ApiError>) {
        match result {
            Ok(objects) => {
                self.listed.insert(source.into());
                for object in objects {
                    // A metadata-only copy gives way to a whole one.
                    let kept = self.objects.entry(object.key().clone()).or_insert_with(|| object.clone());
                    if (object.fields().len(), object.version()) > (kept.fields().len(), kept.version()) {
                        *kept = object.clone();
                    }
                }
            }
            Err(error) if error.is_not_served() => drop(self.unserved.insert(source.kind.clone())),
            Err(error) if error.is_not_found() => drop(self.listed.insert(source.into())),
            Err(error) => self.failure = Some(anyhow!("cannot read {source}: {error}")),
        }
    }

    fn take_reply(&mut self, source: &Source, result: &Result<Reply, ApiError>) {
        self.take(source, result.as_ref().map(|reply| reply.object().map_or(reply.objects(), std::slice::from_ref)));
    }
}

impl Observer for Gathered {
    fn answered(&mut self, outgoing: &Outgoing, result: &Result<Reply, ApiError>, _: std::time::Duration) {
        match (&outgoing.request, result) {
            (Request::Ask(Question::Get(key)), _) => self.take_reply(&Source::only(key), result),
            (Request::Ask(Question::List(source)), _) => self.take_reply(source, result),
            (Request::Ask(Question::Serves(kind)), Ok(_)) => drop(self.served.insert(kind.clone())),
            (Request::Ask(Question::Serves(kind)), Err(error)) => self.take(&Source::all(kind.clone()), Err(error)),
            _ => {}
        }
    }
}

pub(crate) async fn take(arguments: &Connection, offered: &[Bundle]) -> Result<String> {
    let controllers = arguments.selection.controllers(offered)?;
    let client = Client::connect(arguments.kubeconfig.as_deref()).await?.without_probes();
    let mut facts = Facts { content: Content::unknown(), ..crate::host::facts(client.namespace()) };
    facts.variables.entry("WATCH_NAMESPACE".into()).or_default();
    facts.variables.insert("OPERATOR_NAMESPACE".into(), facts.namespace.clone());
    let setup = Arc::new(Setup { controllers, facts });
    let mut driver = Driver::new(Engine::new(setup.clone()).in_role(Role::DryRun), client.clone(), Gathered::default());
    loop {
        driver.dispatch();
        let engine = driver.engine();
        if engine.in_flight() == 0 && !engine.has_put_off() && engine.unsynced().all(|(_, failure)| failure.is_some()) {
            break;
        }
        driver.turn().await;
    }
    let mut gathered = std::mem::take(&mut driver.observer);
    for (source, content) in driver.engine().contents() {
        gathered.take(source, content.as_deref().map_err(|failure| &failure.error));
    }
    for (source, call) in read_on_occasion(&setup) {
        gathered.take_reply(&source, &client.execute(&call).await);
    }
    let Gathered { objects, listed, served, unserved, failure } = gathered;
    failure.map_or(Ok(()), Err)?;
    let header = SnapshotHeader {
        taken_at: chrono::Utc::now(),
        controllers: arguments.selection.controllers.iter().map(Into::into).collect(),
        variables: VARIABLES
            .iter()
            .filter_map(|name| Some(((*name).into(), setup.facts.variable(name)?.into())))
            .collect(),
        listed: listed.into_iter().collect(),
        served: served.into_iter().collect(),
        unserved: unserved.into_iter().collect(),
    };
    let redactor = Redactor::new(&setup.controllers, objects.values());
    Ok(serde_json::to_string_pretty(&header.wrap(objects.values().map(|object| redactor.object(object))))? + "\n")
}

/// What the controllers may read once something changes, though nothing calls for it today. Whole kinds of
/// Kubernetes' own are left out: only a few of those objects would ever be read.
fn read_on_occasion(setup: &Setup) -> Vec<(Source, Call)> {
    let rights = setup.controllers.iter().flat_map(|controller| controller.access(&setup.facts));
    let read = |right: Access| {
        let key = right.kind.key(right.namespace, right.name);
        match (key.name.is_empty(), right.verbs) {
            (false, verbs) if verbs.contains(&"get") => Some((Source::only(&key), Call::Get(key))),
            (true, verbs)
                if verbs.contains(&"list")
                    && key.kind.group().contains('.')
                    && !key.kind.group().ends_with("k8s.io") =>
            {
                let source = Source::within(key.kind, key.namespace);
                Some((source.clone(), Call::List(source)))
            }
            _ => None,
        }
    };
    rights.filter(|right| right.subresource.is_empty()).filter_map(read).collect()
}
