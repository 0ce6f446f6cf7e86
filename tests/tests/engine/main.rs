//! The engine and the object model, driven by hand.

mod model;
mod scheduling;
mod watching;

use std::sync::Arc;

use evenkeel_core::engine::{Engine, Outgoing, Output, WatchEvent, WatchId};
use evenkeel_core::prelude::*;

const THING: Kind = Kind::new("example.com", "v1", "Thing");

type Policy = fn(&Observed<'_>, &Event) -> Decision;

/// Decides about each Thing by a given policy.
struct Things(Policy);

impl Controller for Things {
    fn name(&self) -> &'static str {
        "things"
    }

    fn watches(&self, _: &Facts) -> Vec<Source> {
        vec![Source::all(THING)]
    }

    fn subjects(&self, object: &Object) -> Vec<Key> {
        vec![object.key().clone()]
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        self.0(observed, event)
    }
}

fn thing(name: &str, version: u32) -> Object {
    Object::named(THING.cluster_key(name), json!({"metadata": {"uid": name, "resourceVersion": version.to_string()}}))
}

fn subject<'a>(observed: &'a Observed<'_>, event: &Event) -> Result<Option<&'a Object>, Unavailable> {
    Ok(observed.read(&Source::all(THING))?.get("", &event.subject.name))
}

fn paint(observed: &Observed<'_>, event: &Event) -> Decision {
    Ok(Vec::from_iter(
        subject(observed, event)?
            .and_then(|thing| Action::update(thing, "paint", |json| json["colour"] = "red".into())),
    ))
}

fn painted(name: &str, version: u32) -> Object {
    thing(name, version).edited(|json| json["colour"] = "red".into())
}

/// An engine whose Things have been listed.
struct Rig {
    engine: Engine,
    things: WatchId,
    now: Time,
}

impl Rig {
    fn new(policy: Policy, objects: Vec<Object>) -> Self {
        let mut engine =
            Engine::new(Arc::new(Setup { controllers: vec![Arc::new(Things(policy))], ..Setup::default() }));
        let now = Time::default();
        let Some(Output::StartWatch(things, _)) = engine.poll_output(now) else { panic!("it watches first") };
        engine.handle_listing(things, Listing { objects, version: 1 });
        Self { engine, things, now }
    }

    fn outputs(&mut self) -> Vec<Output> {
        std::iter::from_fn(|| self.engine.poll_output(self.now)).collect()
    }

    fn sent(&mut self) -> Vec<Outgoing> {
        self.outputs()
            .into_iter()
            .filter_map(|output| if let Output::Send(outgoing) = output { Some(outgoing) } else { None })
            .collect()
    }

    fn decided(&mut self) -> Vec<Text> {
        self.outputs()
            .into_iter()
            .filter_map(|output| if let Output::Decided(event, _) = output { Some(event.subject.name) } else { None })
            .collect()
    }

    /// Answers the one request that is due.
    #[track_caller]
    fn answer(&mut self, result: Result<Reply, ApiError>) {
        let [request] = &self.sent()[..] else { panic!("exactly one request is due") };
        self.engine.handle_reply(request.id, result, self.now);
    }

    fn show(&mut self, object: Object) {
        self.engine.handle_watch_event(self.things, WatchEvent::Applied(object));
    }
}
