//! One operand of a request, from its entry to its phases.

use std::collections::BTreeSet;

use super::{instances, status};
use crate::controllers::operands::hold::{Grade, Held, Hold};
use crate::controllers::operands::operator::catalog;
use crate::controllers::operands::operator::standing::{Standing, locate, missing_group, standing};
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::service::apply::apply;
use crate::controllers::operands::views::{self, claims, is_managed, items_of};
use crate::controllers::operands::wants::{Admission, Want, access};
use crate::prelude::*;

/// Of the phases that several items give one member, the latest here wins.
const BY_SEVERITY: [&str; 7] = ["", "Running", "Not Found", "Creating", "Updating", "Installing", "Failed"];

/// Everything that a request has to say and do.
#[derive(Default)]
pub(super) struct Report<'a> {
    pub(super) progress: Progress<'a>,
    pub(super) members: Vec<Json>,
    pub(super) conditions: Vec<Condition>,
    pub(super) services: Vec<Json>,
    pub(super) missing_registries: BTreeSet<&'a Key>,
    /// Whether an instance exists that is not on record. Once it leaves the spec, only the record leads to it.
    pub(super) has_new_instances: bool,
}

/// What the items of one operand come to.
#[derive(Default)]
struct Member<'a> {
    operator_phase: &'static str,
    operand_phase: &'static str,
    csv: Option<&'a Object>,
    progress: Progress<'a>,
    conditions: Vec<Condition>,
}

impl Member<'_> {
    fn worsen(&mut self, operator: &'static str, operand: &'static str) {
        let severity = |phase: &&str| BY_SEVERITY.iter().position(|known| known == phase);
        self.operator_phase = std::cmp::max_by_key(self.operator_phase, operator, severity);
        self.operand_phase = std::cmp::max_by_key(self.operand_phase, operand, severity);
    }

    fn stand(&mut self, standing: Standing<'_>) {
        self.worsen(standing.phase, "");
        self.progress.holds.extend(standing.hold);
    }
}

pub(super) fn survey<'a>(
    scene: Scene<'a>,
    request: &'a Object,
    operand: &str,
    is_claimed: bool,
    report: &mut Report<'a>,
) {
    let (mut member, mut has_lost_access, mut has_no_news) = (Member::default(), false, false);
    for item in items_of(request, operand).filter(|_| !request.is_terminating()) {
        let access = access(scene, request, item);
        has_lost_access |= !matches!(access, Ok(Admission::Granted(_)));
        let registry = &item.registry;
        match access {
            Ok(Admission::Granted(want)) => {
                survey_want(scene, want, &mut member).unwrap_or_else(|hold| member.stand(hold.into()));
            }
            Ok(Admission::NoRegistry) => {
                has_no_news = true;
                report.missing_registries.insert(registry);
                member.conditions.push(status::no_registry(registry));
                let hold =
                    Hold::new(Grade::Waiting, registry, format!("it does not exist, and {operand} is asked of it"));
                member.progress.holds.push(hold.advising("create the registry, or drop it from the request"));
            }
            Ok(Admission::NoEntry) => {
                member.worsen("Not Found", "Not Found");
                member.conditions.push(status::no_entry(operand, true));
                let hold = Hold::new(Grade::Waiting, registry, format!("it has no entry {operand}"));
                member.progress.holds.push(hold.advising("add the entry, or drop the operand from the request"));
            }
            Ok(Admission::Private) => member.conditions.push(status::out_of_scope(operand)),
            // An outage of the registries says nothing new about a member on record.
            Err(hold) if hold.is_unreadable() && views::member(request, operand).is_some() => {
                has_no_news = true;
                member.progress.holds.push(hold);
            }
            Err(hold) => member.stand(hold.into()),
        }
    }
    if !has_lost_access {
        member.progress.absorb(instances::release(scene, request, operand));
    }
    let (recorded, list) = (views::member(request, operand), instances::list(scene, request, operand));
    let is_recorded = |it: &Json| recorded.is_some_and(|recorded| recorded["operandCRList"].items().contains(it));
    report.has_new_instances |= !list.items().iter().all(is_recorded);
    let record = match member.operator_phase {
        // It is being released or has lost access, and keeps its last record for as long as it holds anything.
        "" => recorded.filter(|_| is_claimed || has_no_news || !list.is_empty()).cloned(),
        operator => {
            let mut record = json!({"name": operand, "phase": {"operatorPhase": operator}});
            record["phase"].set_or_omit("operandPhase", member.operand_phase);
            Some(record)
        }
    };
    report.members.extend(record.map(|mut record| {
        record.set_or_omit("operandCRList", list);
        record
    }));
    report.services.extend(member.csv.and_then(|csv| status::service(operand, csv, &member.progress.operands)));
    report.conditions.extend(member.conditions);
    report.conditions.extend(status::causes(operand, &member.progress));
    report.progress.absorb(member.progress);
}

fn survey_want<'a>(scene: Scene<'a>, want: Want<'a>, member: &mut Member<'a>) -> Held<()> {
    let Want { request, item, entry } = want;
    let subscription = locate(scene, want)?;
    if entry.is_no_op() {
        member.worsen("Running", "Running");
        member.conditions.push(status::in_maintenance(&item.operand));
        return Ok(());
    }
    // A Subscription that someone else manages is used as it is, whatever the catalogs offer.
    let offer = subscription
        .is_none_or(is_managed)
        .then(|| catalog::resolve(scene, entry, subscription, &mut member.progress.actions));
    let Some(subscription) = subscription else {
        offer.transpose()?;
        return Err(await_creation(scene, &entry.subscription_key(), member)?);
    };
    if let Some(offer) = offer {
        if offer.is_ok() {
            member.conditions.extend(survey_claim(scene, want, subscription, &mut member.progress));
        }
        offer.err().into_iter().for_each(|hold| member.stand(hold.into()));
    }
    let standing = standing(scene, want, subscription)?;
    let csv = standing.csv;
    member.stand(standing);
    let Some(csv) = csv else { return Ok(()) };
    member.csv = Some(csv);

    let mut operands = Progress::default();
    if let Some(key) = &item.instance {
        let applied = instances::apply(scene, request, item, key, &mut operands);
        operands.note(applied);
    } else if let Some(config) = operands.note(scene.get_ignoring_status(&entry.config_key())).flatten() {
        let Some(service) = views::service(config, entry.config_name(), entry.name()) else { return Ok(()) };
        operands = apply(scene, service, csv, &|_| false).watched();
    }
    let phase = match operands.worst() {
        None => "Running",
        Some(Grade::Passing | Grade::Waiting) => "Creating",
        Some(Grade::Failed | Grade::Unsupported) => "Failed",
    };
    member.worsen("", phase);
    member.progress.absorb(operands);
    Ok(())
}

/// What keeps a Subscription from existing.
fn await_creation(scene: Scene<'_>, key: &Key, member: &mut Member<'_>) -> Held<Hold> {
    let next = missing_group(scene, &key.namespace)?.unwrap_or_else(|| key.clone());
    let refusal = scene.refusal(&next, Verb::Create, false);
    member.conditions.extend(refusal.as_ref().map(|_| status::step("Creating", "subscription", &key.name, false)));
    Ok(refusal.unwrap_or_else(|| Hold::new(Grade::Passing, key, "it is being created")))
}

/// The conditions about a managed Subscription.
fn survey_claim(
    scene: Scene<'_>,
    want: Want<'_>,
    subscription: &Object,
    progress: &mut Progress<'_>,
) -> Vec<Condition> {
    let (key, operand, channel) = (subscription.key(), &want.item.operand, subscription["spec"]["channel"].str());
    let agrees = want.entry.accepts(channel) && want.entry.install_namespace() == subscription.namespace();
    let mut conditions = vec![
        status::step("Creating", "subscription", &key.name, true),
        status::no_entry(operand, false),
        status::no_conflict(operand, agrees),
    ];
    let refusal = scene.refusal(key, Verb::Update, false).filter(|hold| hold.grade >= Grade::Failed);
    if refusal.is_some() || subscription.generation() > 1 {
        conditions.push(status::step("Updating", "subscription", &key.name, refusal.is_none()));
    }
    // A claim that lags behind its entry is no conflict yet.
    let is_behind = claims(subscription).get(&want.item.claim).is_some_and(|claim| !want.entry.accepts(&claim.channel));
    let is_sole_item = items_of(want.request, operand).all(|it| it.registry == want.item.registry);
    let behind = (is_behind && is_sole_item).then(|| Hold::new(Grade::Passing, key, "the claim is being updated"));
    progress.holds.extend(refusal.or(behind));
    conditions
}
