//! Who may use which entry. Claims, operands and copies all pass through this one gate.

use super::hold::{Held, Hold};
use super::names::*;
use super::scene::{Scene, check_name};
use super::sources::{ASKING, operand_slot};
use super::views::{Entry, Item, entry, items_of};
use crate::prelude::*;

/// An operand that a live request names and may use.
#[derive(Clone, Copy)]
pub(super) struct Want<'a> {
    pub(super) request: &'a Object,
    pub(super) item: &'a Item,
    pub(super) entry: Entry<'a>,
}

impl Want<'_> {
    /// Nothing is made for a request that could still vanish without releasing it.
    pub(super) fn is_secured(self) -> bool {
        self.request.has_finalizer(REQUEST_FINALIZER)
    }
}

/// What an item of a request leads to.
pub(super) enum Admission<'a> {
    Granted(Want<'a>),
    NoRegistry,
    NoEntry,
    Private,
}

pub(super) fn access<'a>(scene: Scene<'a>, request: &'a Object, item: &'a Item) -> Held<Admission<'a>> {
    let Some(registry) = scene.get_ignoring_status(&item.registry)? else { return Ok(Admission::NoRegistry) };
    entry(registry, &item.operand).map_or(Ok(Admission::NoEntry), |entry| admit(scene, Want { request, item, entry }))
}

fn admit<'a>(scene: Scene<'a>, want: Want<'a>) -> Held<Admission<'a>> {
    let Want { request, item, entry } = want;
    if entry.json["scope"] != "public" && request.namespace() != entry.registry.namespace() {
        return Ok(Admission::Private);
    }
    if super::is_without_olm(scene.observed.facts()) {
        return Err(Hold::unsupported(request.key(), "an operator that runs with NO_OLM=true"));
    }
    if entry.json["userManaged"].is_true() {
        return Err(Hold::unsupported(entry.registry.key(), "userManaged"));
    }
    if !entry.json["operatorConfig"].is_empty() {
        return Err(Hold::unsupported(entry.registry.key(), "operatorConfig"));
    }
    check_bindings(request, &item.json["bindings"])?;
    Ok(Admission::Granted(want))
}

/// Only Secrets and ConfigMaps can be bound.
pub(super) fn check_bindings(holder: &Object, bindings: &Json) -> Held<()> {
    let is_used = |form: &&str| bindings.fields().iter().any(|(_, binding)| !binding[*form].is_empty());
    let unsupported = ["route", "service"].into_iter().find(is_used);
    unsupported.map_or(Ok(()), |form| Err(Hold::unsupported(holder.key(), &format!("a {form} binding"))))
}

/// Whether an entry says enough to look for its package.
pub(super) fn check_entry(entry: Entry<'_>) -> Held<()> {
    check_name(&PACKAGE_MANIFEST.key(entry.namespace(), entry.package())).map_err(|hold| {
        Hold::failed(entry.registry.key(), format!("the entry's packageName or namespace is wrong: {}", hold.cause()))
    })
}

/// The items of live requests that name an operand of a registry, whether or not they may use it.
pub(super) fn asking<'a>(
    scene: Scene<'a>,
    registry: &Key,
    operand: &'a str,
) -> Held<impl Iterator<Item = (&'a Object, &'a Item)> + use<'a>> {
    let (requests, registry) =
        (scene.find_ignoring_status(&REQUEST, ASKING, operand_slot(registry, operand))?, registry.clone());
    let live = requests.filter(|request| !request.is_terminating());
    let all = live.flat_map(|request| items_of(request, operand).map(move |item| (request, item)));
    Ok(all.filter(move |(_, item)| item.registry == registry))
}

/// The wants of an entry, in order of their requests.
pub(super) fn wants<'a>(scene: Scene<'a>, entry: Entry<'a>) -> Held<impl Iterator<Item = Want<'a>> + use<'a>> {
    let asked =
        asking(scene, entry.registry.key(), entry.name())?.map(move |(request, item)| Want { request, item, entry });
    Ok(asked.filter(move |want| matches!(admit(scene, *want), Ok(Admission::Granted(_)))))
}
