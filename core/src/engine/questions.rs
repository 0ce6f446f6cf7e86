//! The questions in the queue, and how subjects come to share one request.
//!
//! Equal questions always do. Lists that differ only in their namespace, or in a label's value, become one wider list
//! when the cache says that this is cheaper, which keeps the cost linear whether one subject asks or thousands.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::{Engine, Flight, Outgoing, Output, Request, SubjectId};
use crate::decision::{Ask, Question};
use crate::model::{ApiError, LabelRule, Listing, Object, Reply, Source, Text, Time};

/// A request costs the server about as much as listing this many objects.
const OBJECTS_PER_REQUEST: usize = 10;

/// Who waits for one question.
#[derive(Clone)]
pub(super) struct Askers {
    controller: &'static str,
    reason: Text,
    asks: Vec<(SubjectId, Ask)>,
}

/// The askers of each question, under the [`widest`] form of it.
pub(super) type Questions = BTreeMap<Question, BTreeMap<Question, Askers>>;

fn widest(question: &Question) -> Question {
    match question {
        Question::List(source) => Question::List(Source {
            namespace: Text::default(),
            labels: of_any_value(&source.labels),
            ..source.clone()
        }),
        other => other.clone(),
    }
}

fn of_any_value(rules: &[LabelRule]) -> Vec<LabelRule> {
    let loosen = |rule: &LabelRule| match rule {
        LabelRule::Equals(label, _) => LabelRule::Present(label.clone()),
        other => other.clone(),
    };
    BTreeSet::from_iter(rules.iter().map(loosen)).into_iter().collect()
}

/// The reply to a wide list, sorted so that each asker's part is found without reading the rest.
#[derive(Default)]
struct Shelves<'a> {
    all: &'a [Object],
    by_namespace: BTreeMap<&'a str, Vec<Object>>,
    by_label: BTreeMap<(&'a str, &'a str), Vec<Object>>,
}

impl<'a> Shelves<'a> {
    fn new(all: &'a [Object], rules: &'a [LabelRule]) -> Self {
        let mut shelves = Self { all, ..Self::default() };
        for object in all {
            shelves.by_namespace.entry(object.namespace()).or_default().push(object.clone());
            for rule in rules {
                if let LabelRule::Present(label) = rule {
                    let value = object.label(label).unwrap_or_default();
                    shelves.by_label.entry((label, value)).or_default().push(object.clone());
                }
            }
        }
        shelves
    }

    fn part(&self, source: &Source) -> Vec<Object> {
        let labelled = source.labels.iter().filter_map(|rule| match rule {
            LabelRule::Equals(label, value) => Some(self.by_label.get(&(label, value))),
            _ => None,
        });
        let within = (!source.namespace.is_empty()).then(|| self.by_namespace.get(source.namespace.as_str()));
        let shelves = labelled.chain(within).map(|shelf| shelf.map_or_default(Vec::as_slice));
        let shortest = shelves.min_by_key(|shelf| shelf.len()).unwrap_or(self.all);
        shortest.iter().filter(|object| source.selects(object)).cloned().collect()
    }
}

impl Engine {
    pub(super) fn queue_ask(&mut self, subject: SubjectId, ask: Ask, reason: Text) {
        let (controller, wide) = (self.controller_of(subject), widest(&ask.question));
        let alike = self.questions.entry(wide.clone()).or_default();
        if alike.is_empty() {
            self.subjects.queue_question(wide);
        }
        let askers = alike.entry(ask.question.clone()).or_insert(Askers { controller, reason, asks: Vec::new() });
        askers.asks.push((subject, ask));
    }

    pub(super) fn send_question(&mut self, wide: Question, now: Time) {
        let Some(mut alike) = self.questions.remove(&wide) else { return };
        let Some((mut question, Askers { controller, reason, mut asks })) = alike.pop_first() else { return };
        if !alike.is_empty() && self.is_cheaper_than(&wide, &question, 1 + alike.len()) {
            asks.extend(alike.into_values().flat_map(|askers| askers.asks));
            question = wide;
        } else if !alike.is_empty() {
            self.questions.insert(wide.clone(), alike);
            self.subjects.resume_question(wide);
        }
        let id = self.flights.start(Flight::Ask(Box::new(question.clone()), asks), now);
        self.outputs.push_back(Output::Send(Outgoing { id, request: Request::Ask(question), controller, reason }));
    }

    /// Whether one wide list costs less than so many like `narrow`, for each of which the server searches a namespace.
    /// A watch of the same objects tells how many there are, and that we have the right to list them.
    fn is_cheaper_than(&self, wide: &Question, narrow: &Question, requests: usize) -> bool {
        let (Question::List(wide), Question::List(narrow)) = (wide, narrow) else { return false };
        let is_alike = |source: &Source| {
            source.namespace.is_empty()
                && source.name == wide.name
                && (source.labels.is_empty() || of_any_value(&source.labels) == wide.labels)
        };
        let mut caches = self.watches.of_kind(&wide.kind).filter(|watch| watch.synced).map(|watch| &watch.cache);
        caches.any(|cache| {
            let searched = || cache.in_namespace(narrow.namespace.clone()).count();
            is_alike(cache.source()) && cache.len() <= requests * (OBJECTS_PER_REQUEST + searched())
        })
    }

    /// Gives each asker its part of the reply to `sent`.
    pub(super) fn share_out(
        &mut self,
        sent: &Question,
        asks: Vec<(SubjectId, Ask)>,
        result: Result<Reply, ApiError>,
        now: Time,
    ) {
        let rules = if let Question::List(wide) = sent { &wide.labels[..] } else { &[] };
        let shelves = LazyCell::new(|| Shelves::new(result.as_ref().map_or_default(Reply::objects), rules));
        for (subject, ask) in asks {
            let part = match (&ask.question, &result) {
                (Question::List(source), Ok(Reply::List(all))) if ask.question != *sent => {
                    Ok(Reply::List(Listing { objects: shelves.part(source), version: all.version }))
                }
                _ => result.clone(),
            };
            self.answer(subject, ask, part, now);
        }
    }
}
