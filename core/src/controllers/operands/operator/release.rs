//! Claims that nobody wants any longer: what goes with each, and when it can be erased.

use std::collections::BTreeSet;

use super::Wants;
use super::standing::{is_removable, locate};
use crate::controllers::operands::hold::Held;
use crate::controllers::operands::names::*;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::request::instances;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::service::removal;
use crate::controllers::operands::sources::CLAIMING;
use crate::controllers::operands::views::{self, Claim, Item, claims, items_claiming, operand_claiming, package};
use crate::controllers::operands::wants::{Admission, Want, access};
use crate::prelude::*;

/// What one request means to do with a claim.
pub(in super::super) enum Fate<'a> {
    Wanted(Want<'a>),
    /// The request still names the operand, but has lost access to it, or there is no telling.
    Frozen,
    /// The want now has another Subscription.
    Transferred {
        same_package: bool,
    },
    Released,
}

fn naming<'a>(request: &'a Object, prefix: &str) -> impl Iterator<Item = &'a Item> {
    items_claiming(request, prefix).filter(|_| !request.is_terminating())
}

pub(in super::super) fn fate_of<'a>(
    scene: Scene<'a>,
    request: &'a Object,
    prefix: &str,
    subscription: &Object,
) -> Fate<'a> {
    let mut fate = Fate::Released;
    for item in naming(request, prefix) {
        let Ok(Admission::Granted(want)) = access(scene, request, item) else { return Fate::Frozen };
        match locate(scene, want) {
            Ok(Some(found)) if found.key() == subscription.key() => return Fate::Wanted(want),
            Ok(_) => fate = Fate::Transferred { same_package: want.entry.package() == package(subscription) },
            Err(_) => return Fate::Frozen,
        }
    }
    fate
}

/// A claim, and what is known of whoever made it.
struct Holder<'a> {
    prefix: &'a str,
    operand: &'a str,
    config: Option<&'a str>,
    operator_namespace: Option<&'a str>,
    /// The namespace of its registry, if that is known and it stays.
    through: Option<&'a str>,
}

impl<'a> Holder<'a> {
    fn of_claim(prefix: &'a str, claim: &'a Claim) -> Self {
        let (config, operator_namespace) = (claim.config.as_deref(), claim.operator_namespace.as_deref());
        Self { prefix, operand: prefix.rsplit('.').next().unwrap_or(prefix), config, operator_namespace, through: None }
    }

    fn of_want(Want { item, entry, .. }: Want<'a>) -> Self {
        let (config, operator_namespace) = (Some(entry.config_name()), Some(entry.install_namespace()));
        let through = Some(entry.registry.namespace());
        Self { prefix: &item.claim, operand: &item.operand, config, operator_namespace, through }
    }

    fn could_use(&self, namespace: &str) -> bool {
        self.through.is_none_or(|through| through == namespace)
    }

    /// A claim without a config name is no proof that it shares nothing.
    fn shares_with(&self, leaver: &Holder<'_>) -> bool {
        self.config.is_none() || self.config == leaver.config || self.operand == leaver.operand
    }
}

struct Leaver<'a> {
    holder: Holder<'a>,
    request: Option<&'a Object>,
    keeps_operands: bool,
}

#[derive(Default)]
pub(super) struct Release<'a> {
    pub(super) actions: Vec<Action>,
    pub(super) erased: Vec<&'a str>,
    /// Only one claim is left, it is released, and its operands are gone.
    pub(super) is_ready_to_uninstall: bool,
}

/// Sorts the claims that `wants` does not account for. Those that turn out to be wanted are added to it.
pub(super) fn plan<'a>(scene: Scene<'a>, subscription: &'a Object, wants: &mut Wants<'a>) -> Release<'a> {
    let (mut release, mut staying, mut leavers) = (Release::default(), Vec::new(), Vec::new());
    for (prefix, claim) in claims(subscription) {
        if wants.contains_key(prefix.as_str()) {
            continue;
        }
        let mut holder = Holder::of_claim(prefix, claim);
        match examine(scene, subscription, &mut holder, &mut release.actions) {
            Ok((Fate::Wanted(want), _)) => drop(wants.insert(prefix, want)),
            Ok((Fate::Frozen, _)) => staying.push(holder),
            Ok((fate, request)) => {
                let keeps_operands = matches!(fate, Fate::Transferred { same_package: true });
                leavers.push(Leaver { holder, request, keeps_operands });
            }
            Err(hold) => {
                release.actions.push(hold.into());
                staying.push(holder);
            }
        }
    }
    if leavers.is_empty() {
        return release;
    }
    staying.extend(wants.values().copied().map(Holder::of_want));
    let configs = configs_of(subscription);
    // One at a time, so that of those who leave together the last removes what they shared.
    while let Some(leaver) = leavers.pop() {
        let others = leavers.iter().map(|other| &other.holder).chain(&staying);
        let is_last = others.clone().next().is_none() && is_removable(subscription);
        let progress = remove_operands(scene, subscription, &configs, &leaver, others);
        release.is_ready_to_uninstall = is_last && progress.is_done();
        if progress.is_done() && !is_last {
            release.erased.push(leaver.holder.prefix);
        } else {
            staying.push(leaver.holder);
        }
        release.actions.extend(progress.into_actions());
    }
    release
}

/// The fate of a claim. It counts as frozen until the release can go on to the shared operands.
fn examine<'a>(
    scene: Scene<'a>,
    subscription: &Object,
    holder: &mut Holder<'a>,
    actions: &mut Vec<Action>,
) -> Held<(Fate<'a>, Option<&'a Object>)> {
    let (prefix, frozen) = (holder.prefix, Ok((Fate::Frozen, None)));
    let namespace = prefix.split('.').next().unwrap_or(prefix);
    // A claim that cannot be checked may belong to another installation.
    let requests = match scene.covering(&REQUEST, namespace) {
        Err(hold) if !hold.is_unreadable() || hold.has_lapsed() => return frozen,
        requests => requests?.indexed(CLAIMING, prefix),
    };
    let request = requests.min_by_key(|request| naming(request, prefix).next().is_none());
    if let Some(request) = request {
        holder.operand = operand_claiming(request, prefix).unwrap_or(holder.operand);
        match fate_of(scene, request, prefix, subscription) {
            Fate::Released => {}
            Fate::Frozen => {
                holder.through = naming(request, prefix).next().map(|item| item.registry.namespace.as_str());
                return frozen;
            }
            fate => return Ok((fate, Some(request))),
        }
        let instances = instances::release(scene, request, holder.operand).watched();
        if !instances.is_done() {
            actions.extend(instances.into_actions());
            return frozen;
        }
    }
    // Deletion cannot be undone, but any other view of the request may be older than the claim.
    if !request.is_some_and(Object::is_terminating) {
        let ask = Question::List(Source::within(REQUEST, namespace)).on(prefix);
        let is_unwanted = |reply: &Reply| reply.objects().iter().all(|it| naming(it, prefix).next().is_none());
        if let Some(step) = confirm(scene.observed, ask, scene.now, "check that no request holds a claim", is_unwanted)
        {
            actions.push(step);
            return frozen;
        }
    }
    Ok((Fate::Released, request))
}

/// The configs of the registries through which the Subscription was ever wanted.
fn configs_of(subscription: &Object) -> BTreeSet<Key> {
    let annotations = subscription["metadata"]["annotations"].fields().iter();
    annotations.filter_map(|(mark, _)| marked(mark, "registry", &CONFIG)).collect()
}

fn remove_operands<'a, 'h>(
    scene: Scene<'a>,
    subscription: &Object,
    configs: &BTreeSet<Key>,
    leaver: &Leaver<'h>,
    others: impl Iterator<Item = &'h Holder<'h>> + Clone,
) -> Progress<'a> {
    let mut progress = Progress::default();
    let is_alone = others.clone().next().is_none();
    let holds_in_place = |other: &Holder<'_>| other.operator_namespace.is_none_or(|it| it == subscription.namespace());
    let is_moving = !is_alone && is_removable(subscription) && !others.clone().any(holds_in_place);
    let Some(config_name) = leaver.holder.config.filter(|_| !leaver.keeps_operands && !is_moving) else {
        return progress;
    };
    // A registry whose name is too long for a key has left no mark.
    let named = leaver.request.into_iter().flat_map(|request| items_claiming(request, leaver.holder.prefix));
    let named: BTreeSet<Key> =
        named.map(|it| CONFIG.key(it.registry.namespace.clone(), it.registry.name.clone())).collect();
    for config in configs.union(&named).filter(|config| scene.watches(&config.namespace)) {
        let mut users = others.clone().filter(|other| other.could_use(&config.namespace)).peekable();
        let is_last_user = users.peek().is_none();
        if users.any(|other| other.shares_with(&leaver.holder)) {
            continue;
        }
        let registry = REGISTRY.key(config.namespace.clone(), config.name.clone());
        let Some(registry) = progress.note(scene.get_ignoring_status(&registry)) else { continue };
        let entry = registry.and_then(|registry| views::entry(registry, leaver.holder.operand));
        let is_another_package = entry.is_some_and(|entry| entry.package() != package(subscription));
        let is_left_running = entry.is_some_and(views::Entry::is_no_op) && !(is_alone && is_removable(subscription));
        if is_left_running || (is_another_package && !configs.contains(config)) {
            continue;
        }
        let names = [config_name, leaver.holder.operand];
        if let Some(removal) = progress.note(removal::remove_service(scene, config, names, subscription, is_last_user))
        {
            progress.absorb(removal);
        }
    }
    progress
}
