//! A small controller that can be given one bug at a time. It copies each Note's text into two ConfigMaps elsewhere.

use std::sync::Arc;

use evenkeel_core::prelude::*;
use evenkeel_sim::api::{ApiServer, Change, KindRules};
use evenkeel_sim::check::{Invariant, Rest, Verdict, require};
use evenkeel_sim::systems::System;

pub(crate) const NOTE: Kind = Kind::new("example.com", "v1", "Note");
const FINALIZER: &str = "example.com/archive";
const PARTS: [&str; 2] = ["page", "index"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bug {
    FinalizerLast,
    DoneMarkerEarly,
    SharedGuard,
    DeleteByName,
    UnsyncedAsEmpty,
    FreshNamePerTry,
    CountingStatus,
    StampedStatus,
    EdgeTriggered,
    GivesUp,
    RecreateOnFailure,
    UnwrapsSource,
}

pub(crate) fn system(bug: Option<Bug>) -> System {
    let bundle = Bundle { name: "notes", controllers: vec![Arc::new(Notes(bug))] };
    System {
        kinds: vec![KindRules::custom(NOTE).with_status()],
        invariants: vec![Box::new(Promises)],
        ..System::new(bundle)
    }
}

struct Notes(Option<Bug>);

fn archive() -> Source {
    Source::within(kinds::CONFIG_MAP, "archive")
}

impl Controller for Notes {
    fn name(&self) -> &'static str {
        "notes"
    }

    fn watches(&self, _: &Facts) -> Vec<Source> {
        vec![Source::all(NOTE), archive()]
    }

    fn subjects(&self, object: &Object) -> Vec<Key> {
        match object.label("note") {
            Some(note)
                if !self.has(Bug::FinalizerLast)
                    && !self.has(Bug::EdgeTriggered)
                    && !self.has(Bug::UnsyncedAsEmpty) =>
            {
                vec![NOTE.key("default", note)]
            }
            _ => Vec::from_iter((*object.kind() == NOTE).then(|| object.key().clone())),
        }
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        let name = &event.subject.name;
        let note = observed.read(&Source::all(NOTE))?.get("default", name);
        let pages: Vec<&Object> = match observed.read(&archive()) {
            Ok(pages) => pages.all().filter(|page| page.name().starts_with(&format!("{name}-"))).collect(),
            Err(_) if self.has(Bug::UnsyncedAsEmpty) => Vec::new(),
            Err(unavailable) if self.has(Bug::UnwrapsSource) && unavailable.failure.is_some() => {
                std::panic::resume_unwind(Box::new("no archive"))
            }
            Err(unavailable) => return Err(unavailable),
        };
        Ok(match note {
            None if self.has(Bug::FinalizerLast) || self.has(Bug::UnsyncedAsEmpty) => Vec::new(),
            None if self.has(Bug::EdgeTriggered) && observed.vanished().is_none() => Vec::new(),
            None => self.discard(observed, &pages),
            Some(note) if note.is_terminating() || note["spec"]["text"].is_empty() => {
                match self.discard(observed, &pages) {
                    deletions if deletions.is_empty() => Vec::from_iter(Action::update(note, "clean", |json| {
                        retain_finalizers(json, |held| held != FINALIZER)
                    })),
                    deletions => deletions,
                }
            }
            Some(note) => self.keep(observed, note, &pages, event.now),
        })
    }
}

impl Notes {
    fn has(&self, bug: Bug) -> bool {
        self.0 == Some(bug)
    }

    fn discard(&self, observed: &Observed<'_>, pages: &[&Object]) -> Vec<Action> {
        let delete = |page: &Object| Action::delete(page, Propagation::Background, "unwanted");
        let by_name = |page: &Object| {
            let whatever_is_there = Question::Get(page.key().clone()).on("");
            match observed.answer(&whatever_is_there).and_then(|answer| answer.result.as_ref().ok()?.object()) {
                Some(live) => delete(live),
                None => Some(Action::ask(whatever_is_there, "")),
            }
        };
        let ours = pages.iter().filter(|page| page.label("note").is_some());
        ours.filter_map(|page| if self.has(Bug::DeleteByName) { by_name(page) } else { delete(page) }).collect()
    }

    fn keep(&self, observed: &Observed<'_>, note: &Object, pages: &[&Object], now: Time) -> Vec<Action> {
        let hold = Action::update(note, "hold", |json| add_finalizer(json, FINALIZER))
            .filter(|_| !self.has(Bug::EdgeTriggered));
        let text = &note["spec"]["text"];
        let report = Action::update_status(note, "done", |status| {
            status["text"] = text.clone();
            match self.0 {
                Some(Bug::CountingStatus) => {
                    status["passes"] = (note["status"]["passes"].as_i64().unwrap_or(0) + 1).into()
                }
                Some(Bug::StampedStatus) => status["checked"] = timestamp(now),
                _ => {}
            }
        });
        let mut work: Vec<Action> =
            PARTS.iter().filter_map(|part| self.write_page(observed, note, pages, part)).collect();
        match self.0 {
            Some(Bug::FinalizerLast) if !work.is_empty() => work,
            _ if hold.is_some() => Vec::from_iter(hold),
            Some(Bug::DoneMarkerEarly) if report.is_none() => Vec::new(),
            Some(Bug::DoneMarkerEarly) => work.into_iter().chain(report).collect(),
            Some(Bug::SharedGuard) if self.write_page(observed, note, pages, PARTS[0]).is_none() => {
                Vec::from_iter(report)
            }
            Some(Bug::GivesUp) => {
                work.retain(|action| observed.failure(action.write().unwrap().key()).is_none());
                if work.is_empty() { Vec::from_iter(report) } else { work }
            }
            _ if work.is_empty() => Vec::from_iter(report),
            _ => work,
        }
    }

    fn write_page(&self, observed: &Observed<'_>, note: &Object, pages: &[&Object], part: &str) -> Option<Action> {
        let mut key = kinds::CONFIG_MAP.key("archive", format!("{}-{part}", note.name()));
        let live = pages.iter().copied().find(|page| page.name().starts_with(key.name.as_str()));
        match (live, self.0) {
            (Some(live), _) if live.label("note").is_none() => return None,
            (Some(live), Some(Bug::RecreateOnFailure))
                if observed.attempt(&key, Verb::Update).is_some_and(|last| last.failure.is_some()) =>
            {
                return Action::delete(live, Propagation::Background, "start over");
            }
            (Some(live), _) => key = live.key().clone(),
            (None, Some(Bug::FreshNamePerTry)) if observed.failure(&key).is_some() => {
                key.name = format!("{}-again", key.name).into()
            }
            (None, _) => {}
        }
        ensure(
            live,
            Object::named(key, json!({"metadata": {"labels": {"note": note.name()}}, "data": note["spec"]})),
            "archive it",
        )
    }
}

#[derive(Clone)]
struct Promises;

impl Invariant for Promises {
    fn landed(&mut self, change: &Change, _: &ApiServer) -> Verdict {
        let page = change.object();
        require(
            change.new.is_some() || *page.kind() == NOTE || page.label("note").is_some(),
            "nobody else's page is deleted",
        )
    }

    fn at_rest(&self, rest: &Rest<'_>) -> Verdict {
        let pages = || rest.server.list(&kinds::CONFIG_MAP, "archive");
        let has_note = |name| rest.server.get(&NOTE.key("default", name)).is_some();
        require(pages().filter_map(|page| page.label("note")).all(has_note), "no page outlives its Note")?;
        let is_archived = |note: &Object| {
            let says_so = |page: &Object| page["data"] == note["spec"] || page.label("note").is_none();
            PARTS.iter().all(|part| {
                pages().any(|page| page.name().starts_with(&format!("{}-{part}", note.name())) && says_so(page))
            })
        };
        require(
            rest.server.list(&NOTE, "").all(|note| note["spec"]["text"].is_empty() || is_archived(note)),
            "every Note is archived",
        )
    }
}
