//! The questions in the queue, and how subjects come to share one request.
//!
//! Equal questions always do. Lists that differ only in their namespace become one list of all namespaces when the
//! cache says that its reply will be small, which keeps the cost linear whether one subject asks or thousands.

use std::collections::BTreeMap;

use super::{Engine, Flight, Outgoing, Output, Request, SubjectId};
use crate::decision::{Ask, Question};
use crate::model::{ApiError, Listing, Object, Reply, Source, Text, Time};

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
        Question::List(source) => Question::List(Source { namespace: Text::default(), ..source.clone() }),
        other => other.clone(),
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
        if !alike.is_empty() && self.is_cheaper_than(&wide, 1 + alike.len()) {
            asks.extend(alike.into_values().flat_map(|askers| askers.asks));
            question = wide;
        } else if !alike.is_empty() {
            self.questions.insert(wide.clone(), alike);
            self.subjects.resume_question(wide);
        }
        let id = self.flights.start(Flight::Ask(Box::new(question.clone()), asks), now);
        self.outputs.push_back(Output::Send(Outgoing { id, request: Request::Ask(question), controller, reason }));
    }

    /// A watch of the same objects tells how many there are, and that we have the right to list them.
    fn is_cheaper_than(&self, wide: &Question, requests: usize) -> bool {
        let Question::List(wide) = wide else { return false };
        let is_same = |source: &Source| {
            source.kind == wide.kind
                && source.namespace.is_empty()
                && source.name == wide.name
                && source.labels == wide.labels
        };
        let mut watches = self.watches.all().filter(|watch| watch.synced && is_same(watch.cache.source()));
        watches.any(|watch| watch.cache.len() <= requests * OBJECTS_PER_REQUEST)
    }

    /// Gives each asker its part of the reply to `sent`.
    pub(super) fn share_out(
        &mut self,
        sent: &Question,
        asks: Vec<(SubjectId, Ask)>,
        result: Result<Reply, ApiError>,
        now: Time,
    ) {
        let mut by_namespace = BTreeMap::<&str, Vec<Object>>::new();
        if asks.iter().any(|(_, ask)| ask.question != *sent) {
            for object in result.iter().flat_map(Reply::objects) {
                by_namespace.entry(object.namespace()).or_default().push(object.clone());
            }
        }
        for (subject, ask) in asks {
            let part = match (&ask.question, &result) {
                (Question::List(source), Ok(Reply::List(all))) if ask.question != *sent => {
                    let objects = by_namespace.get(source.namespace.as_str()).cloned().unwrap_or_default();
                    Ok(Reply::List(Listing { objects, version: all.version }))
                }
                _ => result.clone(),
            };
            self.answer(subject, ask, part, now);
        }
    }
}
