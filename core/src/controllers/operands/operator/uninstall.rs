//! Removing an operator: its CSVs, then its Subscription, then any CSV that OLM put back in between.

use std::collections::BTreeSet;

use super::standing::is_moving;
use crate::controllers::operands::hold::{Grade, Held, Hold};
use crate::controllers::operands::names::*;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::{self, CLAIMING, INSTALLING, MARK, slot};
use crate::controllers::operands::views::{claims, is_kept, named_csvs, package};
use crate::prelude::*;

/// What the message of a request's condition says before the name of a CSV that is being deleted.
pub(in super::super) const DELETING_CSV: &str = "Deleting csv ";
/// How far the operator's clock may be ahead of the server's.
const CLOCK_SLACK: Duration = Duration::minutes(1);

/// The names of a Subscription's CSVs, whether or not they exist.
pub(in super::super) fn csv_names<'a>(scene: Scene<'a>, subscription: &'a Object) -> Held<BTreeSet<&'a str>> {
    let namespace = subscription.namespace();
    let labelled = scene.covering(&CSV, namespace)?.indexed(MARK, &olm_label(package(subscription), namespace));
    let mut names: BTreeSet<&str> =
        labelled.filter(|csv| csv.namespace() == namespace).map(Object::name).chain(named_csvs(subscription)).collect();
    // Two packages with long names can have the same label.
    let subscriptions = scene.covering(&SUBSCRIPTION, namespace)?;
    names.retain(|name| {
        subscriptions.indexed(INSTALLING, &slot(namespace, name)).all(|it| it.key() == subscription.key())
    });
    Ok(names)
}

pub(super) fn remove_operator(scene: Scene<'_>, subscription: &Object) -> Held<Vec<Action>> {
    let names = csv_names(scene, subscription)?;
    let recorders = await_record(scene, subscription, &names)?;
    let reason = match is_moving(subscription) {
        true => "every request wants the operator in another namespace",
        false => "no request wants the operator any longer",
    };
    let mut progress = Progress::default();
    for name in names {
        let key = CSV.key(subscription.namespace(), name);
        let was_deleted = scene.observed.attempt(&key, Verb::Delete).is_some_and(|it| it.failure.is_none());
        // OLM may be quicker than we are every time, so what it has put back is left to a request's sweep.
        let is_left_to_sweep = |csv: &Object| {
            let mut records = recorders.iter().filter_map(|request| record_of(request, name));
            was_deleted && !csv.is_terminating() && records.any(|record| came_during(scene, csv, record))
        };
        if let Some(csv) = scene.get(&key)?.filter(|csv| !is_kept(csv) && !is_left_to_sweep(csv)) {
            progress.delete(scene, csv, reason);
        }
    }
    if progress.is_done() {
        progress.actions.extend(Action::delete(subscription, Propagation::Background, reason));
        progress.holds.extend(subscription.is_terminating().then(|| Hold::terminating(subscription)));
    }
    Ok(progress.into_actions())
}

/// Once the Subscription is gone, only a request's conditions say which CSVs were ours. Returns those requests.
fn await_record<'a>(scene: Scene<'a>, subscription: &Object, names: &BTreeSet<&str>) -> Held<Vec<&'a Object>> {
    let mut recorders = Vec::new();
    for prefix in claims(subscription).keys() {
        recorders
            .extend(scene.find(&REQUEST, CLAIMING, prefix.clone())?.filter(|it| it.has_finalizer(REQUEST_FINALIZER)));
    }
    let is_recording = |request: &&&Object| {
        names.iter().any(|name| record_of(request, name).is_none())
            && scene.refusal(request.key(), Verb::UpdateStatus, false).is_none_or(|it| !it.has_lapsed())
    };
    match recorders.iter().find(is_recording) {
        Some(request) => Err(Hold::new(Grade::Passing, request.key(), "it is recording which CSVs are to be deleted")),
        None => Ok(recorders),
    }
}

fn record_of<'a>(request: &'a Object, csv: &str) -> Option<&'a Json> {
    request.find_in(["status", "conditions"], "message", &[DELETING_CSV, csv].concat()).filter(|it| is_deleting(it))
}

/// Whether a CSV was created after a removal went on record.
fn came_during(scene: Scene<'_>, csv: &Object, record: &Json) -> bool {
    let began = parse_time(&record["lastTransitionTime"]).unwrap_or(scene.now) - CLOCK_SLACK;
    parse_time(&csv["metadata"]["creationTimestamp"]).is_some_and(|created| created >= began)
}

fn is_deleting(condition: &Json) -> bool {
    condition["type"] == "Deleting"
}

/// The CSVs that a request has on record as being deleted, each with its condition.
pub(in super::super) fn recorded_csvs(request: &Object) -> impl Iterator<Item = (&str, &Json)> {
    let deleting = request["status"]["conditions"].items().iter().filter(|it| is_deleting(it));
    deleting.filter_map(|condition| Some((condition["message"].str().strip_prefix(DELETING_CSV)?, condition)))
}

fn belongs_to(csv: &Object, subscription: &Object) -> bool {
    named_csvs(subscription).any(|name| name == csv.name())
        || csv.label(&olm_label(package(subscription), subscription.namespace())).is_some()
}

/// Deletes a CSV of this name that appeared during the removal and has no Subscription. Empty once there is none.
///
/// While other removals are under way, OLM may yet put it back. So what is seen then is kept apart from the last look.
pub(in super::super) fn sweep(scene: Scene<'_>, name: &str, condition: &Json, is_last_look: bool) -> Held<Vec<Action>> {
    let is_stray = |csv: &Object| {
        let subscriptions = scene.covering(&SUBSCRIPTION, csv.namespace());
        !is_kept(csv)
            && came_during(scene, csv, condition)
            && !subscriptions.is_ok_and(|all| all.in_namespace(csv.namespace()).any(|it| belongs_to(csv, it)))
    };
    let mut progress = Progress::default();
    for (scope, csvs) in scene.everywhere(&CSV)? {
        let named = Source { indexes: Vec::new(), ..sources::of(&CSV, scope) }.named(name).metadata();
        let ask = Question::List(named).on(format!("{} {is_last_look}", condition["lastTransitionTime"].str()));
        let listed = match scene.observed.answer(&ask).map(|answer| &answer.result) {
            // A watch outlives the right to it, so a namespace that has lost its Roles can still look readable.
            Some(Err(failure)) if Hold::refused(&CSV.key(scope, name), "list", failure, false).is_forbidden() => {
                continue;
            }
            answer => answer.and_then(|result| result.as_ref().ok()),
        };
        let cached = listed.into_iter().flat_map(Reply::objects).filter_map(|csv| csvs.get(csv.namespace(), name));
        for csv in cached.filter(|csv| is_stray(csv)) {
            let ask = Question::List(Source::within(SUBSCRIPTION, csv.namespace())).on(csv.uid());
            let is_unclaimed = |reply: &Reply| !reply.objects().iter().any(|it| belongs_to(csv, it));
            match confirm(scene.observed, ask, scene.now, "check that a CSV has no Subscription", is_unclaimed) {
                Some(step) => progress.actions.push(step),
                None => progress.delete(scene, csv, "OLM put it back while the operator was being removed"),
            }
        }
        let is_clear = |reply: &Reply| !reply.objects().iter().any(is_stray);
        progress.actions.extend(confirm(scene.observed, ask, scene.now, "check that OLM put no CSV back", is_clear));
    }
    Ok(progress.into_actions())
}
