//! Which Subscription is a want's, and how far OLM has come with it.

use std::collections::BTreeMap;

use crate::controllers::operands::hold::{Grade, Held, Hold};
use crate::controllers::operands::names::*;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::{CLAIMANT, PACKAGE, slot};
use crate::controllers::operands::views::{Entry, claims, is_kept, is_managed, is_owned, package};
use crate::controllers::operands::wants::{Want, check_entry};
use crate::prelude::*;

/// The Subscription in the entry's install namespace or its registry's.
pub(super) fn place<'a>(scene: Scene<'a>, entry: Entry<'_>) -> Held<Option<&'a Object>> {
    check_entry(entry)?;
    let mut found = BTreeMap::new();
    for home in entry.homes() {
        let subscriptions = scene.covering(&SUBSCRIPTION, home)?;
        let matches =
            subscriptions.indexed(PACKAGE, &slot(home, entry.package())).chain(subscriptions.get(home, entry.name()));
        found.extend(matches.map(|subscription| (subscription.key(), subscription)));
    }
    match found.into_values().collect::<Vec<_>>()[..] {
        [only] => Ok(Some(only)),
        [first, second, ..] => {
            let cause = format!("both {} and {} could be that of {}", first.key(), second.key(), entry.name());
            Err(Hold::failed(second.key(), cause).advising("delete one of the two"))
        }
        [] => match scene.get(&entry.subscription_key())? {
            Some(other) => Err(Hold::failed(other.key(), format!("{} is for package {}", other.key(), package(other)))),
            None => Ok(None),
        },
    }
}

/// The Subscription in the entry's [`place`], or else the one that the want claimed before the entry was moved.
pub(in super::super) fn locate<'a>(scene: Scene<'a>, want: Want<'_>) -> Held<Option<&'a Object>> {
    if let Some(placed) = place(scene, want.entry)? {
        return Ok(Some(placed));
    }
    let claim = &want.item.claim;
    let is_claimed = |it: &&Object| claims(it).contains_key(claim) && package(it) == want.entry.package();
    Ok(scene.find(&SUBSCRIPTION, CLAIMANT, claim.clone())?.find(is_claimed))
}

/// The OperatorGroup to create before a Subscription.
pub(in super::super) fn missing_group(scene: Scene<'_>, namespace: &str) -> Held<Option<Key>> {
    let has_one = namespace == GLOBAL_NAMESPACE
        || scene.covering(&OPERATOR_GROUP, namespace)?.in_namespace(namespace).next().is_some();
    Ok((!has_one).then(|| OPERATOR_GROUP.key(namespace, OPERATOR_GROUP_NAME)))
}

pub(in super::super) fn is_removable(subscription: &Object) -> bool {
    is_owned(subscription) && !is_kept(subscription)
}

/// Whether every claim wants the operator in another namespace.
pub(in super::super) fn is_moving(subscription: &Object) -> bool {
    let mut namespaces = claims(subscription).values().map(|claim| claim.operator_namespace.as_deref()).peekable();
    is_removable(subscription)
        && namespaces.peek().is_some()
        && namespaces.all(|wanted| wanted.is_some_and(|wanted| wanted != subscription.namespace()))
}

/// The state of a want's operator.
pub(in super::super) struct Standing<'a> {
    pub(in super::super) phase: &'static str,
    /// The CSV, if the want's operands are to be applied.
    pub(in super::super) csv: Option<&'a Object>,
    /// Why the phase is not `Running`, or what an upgrade waits for.
    pub(in super::super) hold: Option<Hold>,
}

impl From<Hold> for Standing<'_> {
    fn from(hold: Hold) -> Self {
        Self { phase: if hold.grade >= Grade::Failed { "Failed" } else { "Installing" }, csv: None, hold: Some(hold) }
    }
}

pub(in super::super) fn standing<'a>(scene: Scene<'a>, want: Want<'_>, subscription: &'a Object) -> Held<Standing<'a>> {
    let (key, status, channel) = (subscription.key(), &subscription["status"], subscription["spec"]["channel"].str());
    let waiting = |blocker: &Key, cause: String| Hold::new(Grade::Waiting, blocker, cause);
    if is_managed(subscription) && !claims(subscription).contains_key(&want.item.claim) {
        let unrecorded = || Hold::new(Grade::Passing, key, "the claim is being recorded");
        return Err(scene.refusal(key, Verb::Update, false).unwrap_or_else(unrecorded));
    }
    if is_moving(subscription) {
        let cause = format!("the operator is moving to namespace {}", want.entry.install_namespace());
        return Ok(Standing { phase: "Updating", csv: None, hold: Some(waiting(key, cause)) });
    }
    let plan = scene.get(&INSTALL_PLAN.key(key.namespace.clone(), status["installPlanRef"]["name"].text()))?;
    let plan_in = |phase: &str| plan.filter(|plan| plan["status"]["phase"] == phase).map(Object::key);
    if let Some(plan) = plan_in("Failed") {
        return Err(Hold::failed(plan, format!("{plan} has failed")).advising("its status says why"));
    }
    let unapproved = plan_in("RequiresApproval").map(|plan| {
        let cause = format!("an admin of {} has to approve {}", key.namespace, status["currentCSV"].str());
        waiting(plan, cause).advising("review the plan, and then set its spec.approved to true")
    });
    let Some(csv) = scene.get(&CSV.key(key.namespace.clone(), status["installedCSV"].text()))? else {
        return Err(match unapproved {
            Some(hold) => hold,
            None if subscription.condition_is_true("ResolutionFailed") => {
                waiting(key, format!("OLM cannot resolve channel {channel} of {}", package(subscription)))
                    .advising("its ResolutionFailed condition says why; correct the registry's entry or the catalog")
            }
            None => waiting(key, "OLM has not installed it yet".into()).advising("check that OLM is running"),
        });
    };
    if !want.entry.accepts(channel) {
        let cause = format!("{key} is on channel {channel}, and the entry asks for {}", want.entry.channel());
        return Err(Hold::failed(key, cause).advising("agree on a channel, or list this one in fallbackChannels"));
    }
    let unready = |phase: &str| Some(waiting(csv.key(), format!("OLM has it in phase {phase:?}")));
    let (phase, hold) = match csv["status"]["phase"].str() {
        "Succeeded" => ("Running", unapproved),
        "Failed" => ("Failed", Some(Hold::failed(csv.key(), format!("{} has failed", csv.key())))),
        phase @ ("Replacing" | "Deleting") => ("Updating", unready(phase)),
        phase => ("Installing", unready(phase)),
    };
    Ok(Standing { phase, csv: Some(csv), hold })
}
