//! Sends the same requests to both servers, and compares what comes back.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Receiver, channel};

use evenkeel_core::engine::WatchEvent;
use evenkeel_core::prelude::*;
use evenkeel_kube::Update;
use evenkeel_sim::api::ApiServer;
use evenkeel_tests::ControlPlane;

/// A request, with its guard named rather than given, since each server has its own UIDs and versions.
#[derive(Clone, Debug)]
pub(crate) struct Op(pub Call, pub Guard);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Guard {
    None,
    /// The latest version that a reply has shown under this name.
    Latest,
    /// The first.
    First,
    WrongUid,
}

/// One server's half of a sequence.
#[derive(Default)]
struct Transcript {
    seen: BTreeMap<Key, Vec<Object>>,
    lines: Vec<Json>,
}

impl Transcript {
    fn send(&mut self, Op(call, guard): &Op, execute: impl FnOnce(&Call) -> Result<Reply, ApiError>) {
        let seen = call.written().and_then(|key| self.seen.get(key));
        let pin = |object: &Object| (Text::from(object.uid()), object.version());
        let guard = seen.and_then(|seen| match guard {
            Guard::None => None,
            Guard::Latest => seen.last().map(pin),
            Guard::First => seen.first().map(pin),
            Guard::WrongUid => seen.last().map(|object| ("wrong".into(), object.version())),
        });
        let mut call = call.clone();
        match (&mut call, guard) {
            (Call::Delete { guard: slot, .. }, guard) => *slot = guard,
            (Call::Patch { patch, .. }, Some((uid, _))) if uid == "wrong" => patch["metadata"]["uid"] = uid.into(),
            (Call::Patch { patch, .. }, Some((_, version))) => {
                patch["metadata"]["resourceVersion"] = version.to_string().into()
            }
            (Call::Create(object), Some((_, version))) => {
                *object = object.edited(|json| json["metadata"]["resourceVersion"] = version.to_string().into());
            }
            _ => {}
        }
        let result = execute(&call);
        if let Ok(Reply::Object(object)) = &result {
            self.seen.entry(object.key().clone()).or_default().push(object.clone());
        }
        self.lines.push(match result {
            Ok(Reply::Object(object)) => object.json().clone(),
            Ok(Reply::List(listing)) => Json::of(&listing.objects),
            Ok(other) => format!("{other:?}").into(),
            Err(error) => format!("{} {}", error.code, error.reason).into(),
        });
    }

    fn hear(&mut self, events: impl Iterator<Item = WatchEvent>) {
        let line = |event| match event {
            WatchEvent::Applied(object) => json!({"applied": object}),
            WatchEvent::Deleted(object) => json!({"deleted": object}),
        };
        self.lines.push(events.map(line).collect());
    }

    /// UIDs become their order of appearance, and versions their rank.
    fn comparable(&self, mask: fn(&mut Json)) -> Vec<Json> {
        let (mut uids, mut versions) = (Vec::new(), BTreeSet::new());
        let mut lines = self.lines.clone();
        let mut each_object =
            |visit: &mut dyn FnMut(&mut Json)| lines.iter_mut().for_each(|line| visit_objects(line, visit));
        let version = |object: &Json| object["metadata"]["resourceVersion"].str().parse::<u128>().unwrap();
        each_object(&mut |object| {
            versions.insert(version(object));
            uids.push(object["metadata"]["uid"].clone());
        });
        each_object(&mut |object| {
            object["metadata"]["resourceVersion"] = versions.range(..version(object)).count().into();
            object["metadata"]["uid"] = uids.iter().position(|uid| *uid == object["metadata"]["uid"]).unwrap().into();
            for field in ["creationTimestamp", "deletionTimestamp"] {
                if object["metadata"].remove(field).is_some() {
                    object["metadata"][field] = "<time>".into();
                }
            }
            mask(object);
        });
        lines
    }
}

fn visit_objects(json: &mut Json, visit: &mut dyn FnMut(&mut Json)) {
    if json.get("metadata").is_some() {
        return visit(json);
    }
    if let Some((name, _)) = json.fields().first().cloned() {
        visit_objects(&mut json[name.as_str()], visit);
    } else if !json.items().is_empty() {
        json.items_mut().iter_mut().for_each(|item| visit_objects(item, visit));
    }
}

/// Both servers.
pub(crate) struct Lockstep {
    pub(crate) plane: ControlPlane,
    model: ApiServer,
    watches: Vec<(Source, Receiver<Update>)>,
    /// Takes out of each object what one server makes up by chance, such as a cluster IP.
    pub(crate) mask: fn(&mut Json),
}

impl Lockstep {
    /// Besides replies, the events of these cluster-wide watches are compared. Their kinds must allow an empty object.
    pub(crate) fn start(watched: &[Source]) -> Option<Self> {
        let (mut plane, mut model) = (ControlPlane::start()?, ApiServer::default());
        plane.define(super::custom_kinds());
        super::custom_kinds().into_iter().for_each(|rules| model.serve(rules));
        model.restore(&Object::named(kinds::NAMESPACE.cluster_key("default"), Json::Null));
        let watch = |source: &Source| {
            let (client, followed, (sender, receiver)) = (plane.client.clone(), source.clone(), channel());
            plane.runtime.spawn(async move { client.watch(&followed, |update| drop(sender.send(update))).await });
            assert!(matches!(receiver.recv(), Ok(Update::Listed(_))));
            (source.clone(), receiver)
        };
        let watches = watched.iter().map(watch).collect();
        Some(Self { plane, model, watches, mask: |_| () })
    }

    /// Creates the namespace, sends the requests, and fails at the first difference.
    pub(crate) fn assert_agree(&mut self, namespace: &str, ops: &[Op]) {
        let create = Op(Call::Create(Object::named(kinds::NAMESPACE.cluster_key(namespace), Json::Null)), Guard::None);
        let ops = [&[create], ops].concat();
        let (mut real, mut simulated) = (Transcript::default(), Transcript::default());
        self.model.take_changes();
        for op in &ops {
            real.send(op, |call| self.plane.call(call));
            simulated.send(op, |call| self.model.execute(call, Time::default()));
        }
        let changes = self.model.take_changes();
        for (at, (source, updates)) in self.watches.iter().enumerate() {
            // A watch is in order, so once it shows this it has shown everything before.
            let end = Object::named(
                source.kind.key("default", format!("{namespace}-{at}")),
                json!({"metadata": {"labels": {"a": "1"}}}),
            );
            self.plane.call(&Call::Create(end.clone())).unwrap();
            let events = updates
                .iter()
                .map(|update| if let Update::Changed(event) = update { event } else { panic!("relisted") });
            let key = |(WatchEvent::Applied(object) | WatchEvent::Deleted(object)): &WatchEvent| object.key().clone();
            real.hear(
                events.take_while(|event| key(event) != *end.key()).filter(|event| key(event).namespace == namespace),
            );
            simulated.hear(changes.iter().filter_map(|change| change.event_for(source)));
        }
        for (at, (real, simulated)) in
            real.comparable(self.mask).iter().zip(simulated.comparable(self.mask)).enumerate()
        {
            let history: Vec<String> = ops.iter().take(at + 1).map(describe).collect();
            assert!(*real == simulated, "{}\nline {at}\n     real: {real}\nsimulated: {simulated}", history.join("\n"));
        }
    }
}

fn describe(Op(call, guard): &Op) -> String {
    match call {
        Call::Create(object) => format!("{call} {guard:?} {}", object.json()),
        Call::Patch { patch, .. } => format!("{call} {guard:?} {patch}"),
        Call::Delete { propagation, .. } => format!("{call} {guard:?} {propagation:?}"),
        _ => call.to_string(),
    }
}
