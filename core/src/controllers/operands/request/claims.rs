//! The claims that a request holds, found on the Subscriptions and not through its spec.

use std::collections::BTreeSet;
use std::ops::Bound;

use super::member::Report;
use super::status::step;
use crate::controllers::operands::hold::{Grade, Held, Hold};
use crate::controllers::operands::names::*;
use crate::controllers::operands::operator::standing::{is_moving, is_removable};
use crate::controllers::operands::operator::uninstall::{csv_names, recorded_csvs, sweep};
use crate::controllers::operands::operator::{Fate, fate_of};
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::{CLAIMANT, CLAIMING, NAMED};
use crate::controllers::operands::views::{claims, is_managed, items_claiming, operand_claiming};
use crate::prelude::*;

pub(super) struct HeldClaim<'a> {
    subscription: &'a Object,
    prefix: &'a str,
    pub(super) operand: &'a str,
}

pub(super) fn held<'a>(scene: Scene<'a>, request: &'a Object) -> Held<Vec<HeldClaim<'a>>> {
    let mut held = Vec::new();
    if crate::controllers::operands::is_without_olm(scene.observed.facts()) {
        return Ok(held);
    }
    for name in [request.name(), &short_hash(request.name())] {
        let stem = format!("{}.{name}", request.namespace());
        let start = format!("{stem}.");
        for subscription in scene.find(&SUBSCRIPTION, CLAIMANT, stem.into())?.filter(|it| is_managed(it)) {
            let following = claims(subscription).range::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded));
            for (prefix, rest) in following.map_while(|(prefix, _)| Some((prefix, prefix.strip_prefix(&start)?))) {
                let known = operand_claiming(request, prefix);
                if !is_anothers(scene, request, prefix, rest, known.is_some())? {
                    held.push(HeldClaim { subscription, prefix, operand: known.unwrap_or(rest) });
                }
            }
        }
    }
    Ok(held)
}

/// `a.b.c` is the claim of request `a` on operand `b.c`, and of request `a.b` on `c`.
fn is_anothers(scene: Scene<'_>, request: &Object, prefix: &Text, operand: &str, is_known: bool) -> Held<bool> {
    if !(request.name().contains('.') || operand.contains('.')) {
        return Ok(false);
    }
    let wants_it = |other: &Object| !other.is_terminating() && items_claiming(other, prefix).next().is_some();
    let mut others = scene.find(&REQUEST, CLAIMING, prefix.clone())?.filter(|other| other.key() != request.key());
    Ok(others.any(|other| !is_known || wants_it(other)))
}

/// Waits for released claims to be erased, and keeps the record of an operator that is being removed. Returns whether
/// there is such a record, which has to be stored before the removal goes on.
pub(super) fn follow_release<'a>(
    scene: Scene<'a>,
    request: &'a Object,
    held: Option<&[HeldClaim<'a>]>,
    report: &mut Report<'a>,
) -> bool {
    let (mut going, mut is_known, mut is_recording) = (BTreeSet::new(), held.is_some(), false);
    for &HeldClaim { subscription, prefix, operand } in held.unwrap_or_default() {
        let is_released =
            matches!(fate_of(scene, request, prefix, subscription), Fate::Released | Fate::Transferred { .. });
        if is_released {
            let cause = format!("the claim on {operand} stays until what is removed with it is gone");
            report.progress.holds.push(Hold::new(Grade::Waiting, subscription.key(), cause));
        }
        if is_moving(subscription) || (is_released && is_removable(subscription) && claims(subscription).len() == 1) {
            let names = report.progress.note(csv_names(scene, subscription));
            (is_known, is_recording) = (is_known && names.is_some(), true);
            let is_allowed =
                |key: &Key| scene.refusal(key, Verb::Delete, false).is_none_or(|it| it.grade < Grade::Failed);
            for name in names.unwrap_or_default() {
                report.conditions.push(step(
                    "Deleting",
                    "csv",
                    name,
                    is_allowed(&CSV.key(subscription.namespace(), name)),
                ));
                going.insert(name);
            }
            report.conditions.push(step("Deleting", "subscription", operand, is_allowed(subscription.key())));
        }
    }
    for (name, condition) in recorded_csvs(request).filter(|(name, _)| !going.contains(name)) {
        // OLM may still put it back for as long as a Subscription is being removed.
        let is_last_look = is_known && !is_recording;
        let exists = || scene.find(&CSV, NAMED, name.into()).is_ok_and(|mut csvs| csvs.next().is_some());
        let is_due = is_last_look || (is_known && exists());
        let steps = is_due.then(|| report.progress.note(sweep(scene, name, condition, is_last_look))).flatten();
        if !is_last_look || steps.as_ref().is_none_or(|steps| !steps.is_empty()) {
            report.conditions.push(step("Deleting", "csv", name, condition["status"] == "True"));
        }
        report.progress.actions.extend(steps.unwrap_or_default());
    }
    is_recording
}
