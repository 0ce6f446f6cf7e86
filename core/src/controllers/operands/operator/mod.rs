//! One Subscription, decided once for all the requests that share it.

pub(super) mod catalog;
mod channel;
mod release;
pub(super) mod standing;
pub(super) mod uninstall;

use std::collections::BTreeMap;

use catalog::Offer;
pub(super) use release::{Fate, fate_of};
use standing::{locate, place};

use super::hold::{Grade, Held, Hold};
use super::names::*;
use super::scene::Scene;
use super::sources::{SUBSCRIBING, slot};
use super::views::{Claim, Claims, Entry, claims, entries_called, is_managed, package, set_claim, text_or};
use super::wants::{Want, wants};
use crate::prelude::*;

/// Wants by their claim.
type Wants<'a> = BTreeMap<&'a str, Want<'a>>;

pub(super) fn decide(scene: Scene<'_>, key: &Key) -> Held<Vec<Action>> {
    let live = scene.get(key)?;
    if live.is_some_and(|subscription| !is_managed(subscription)) {
        return Ok(Vec::new());
    }
    let wants = wants_of(scene, key, live)?;
    // Requests that arrive together are claimed together, in one write and on the lowest of their channels.
    let is_being_secured = |want: &&Want<'_>| {
        !want.is_secured()
            && scene.refusal(want.request.key(), Verb::Update, false).is_none_or(|hold| hold.grade == Grade::Passing)
    };
    if let Some(want) = wants.values().find(is_being_secured) {
        return Err(Hold::new(Grade::Passing, want.request.key(), "it is getting its finalizer"));
    }
    match live {
        None => create(scene, key, &wants),
        Some(subscription) => maintain(scene, subscription, wants),
    }
}

/// The wants whose Subscription is this one or, if it does not exist, would be.
fn wants_of<'a>(scene: Scene<'a>, key: &Key, live: Option<&'a Object>) -> Held<Wants<'a>> {
    let names = [key.name.as_str(), live.map_or(&key.name, |subscription| package(subscription))];
    let mut candidates = BTreeMap::new();
    for name in names {
        let registries = scene.find_ignoring_status(&REGISTRY, SUBSCRIBING, slot(&key.namespace, name))?;
        candidates.extend(
            registries.flat_map(|registry| entries_called(registry, "packageName", name)).map(|it| (it.rank(), it)),
        );
    }
    let is_here = |found: Held<Option<&Object>>| match found {
        Ok(found) => Ok(found.map(Object::key) == live.map(Object::key)),
        Err(hold) if hold.is_unreadable() => Err(hold),
        Err(_) => Ok(false),
    };
    let mut found = Wants::new();
    for entry in candidates.into_values() {
        let could_be = live.is_some() || (entry.subscription_key() == *key && !entry.is_no_op());
        if !(could_be && is_here(place(scene, entry))?) {
            continue;
        }
        for want in wants(scene, entry)? {
            if live.is_some() || is_here(locate(scene, want))? {
                found.entry(&want.item.claim).or_insert(want);
            }
        }
    }
    Ok(found)
}

/// The entries of the secured wants in order of rank, each with what the catalogs offer it, if that is known.
struct Offers<'a>(BTreeMap<(&'a Key, &'a str), (Entry<'a>, Option<Offer>)>);

impl<'a> Offers<'a> {
    fn gather(
        scene: Scene<'a>,
        subscription: Option<&Object>,
        wants: &Wants<'a>,
        actions: &mut Vec<Action>,
    ) -> (Self, bool) {
        let (mut offers, mut is_complete) = (BTreeMap::new(), true);
        for Want { entry, .. } in wants.values().copied().filter(|want| want.is_secured()) {
            offers.entry(entry.rank()).or_insert_with(|| {
                let offer = (!entry.is_no_op()).then(|| catalog::resolve(scene, entry, subscription, actions));
                let offer = offer.transpose().unwrap_or_else(|hold| {
                    is_complete &= hold.grade != Grade::Passing;
                    actions.push(hold.into());
                    None
                });
                (entry, offer)
            });
        }
        (Self(offers), is_complete)
    }

    fn channel_of(&self, entry: Entry<'a>) -> Option<&Text> {
        Some(&self.0.get(&entry.rank())?.1.as_ref()?.channel)
    }

    fn resolved(&self) -> impl Iterator<Item = (Entry<'a>, &Offer)> {
        self.0.values().filter_map(|(entry, offer)| Some((*entry, offer.as_ref()?)))
    }

    /// The entry that supplies the spec of a Subscription on this channel.
    fn supplier(&self, channel: &str) -> Option<(Entry<'a>, &Offer)> {
        self.resolved().find(|(_, offer)| offer.channel == channel)
    }

    fn mark_registries(&self, subscription: &mut Json) {
        let marks =
            self.0.keys().flat_map(|(registry, _)| ["registry", "config"].map(|suffix| mark_of(registry, suffix)));
        for mark in marks.flatten() {
            subscription["metadata"]["annotations"][mark.as_str()] = "true".into();
        }
    }
}

fn claim_for(entry: Entry<'_>, channel: &str) -> Claim {
    let (operator_namespace, config) = (Some(entry.install_namespace().into()), Some(entry.config_name().into()));
    Claim { channel: channel.into(), operator_namespace, config }
}

fn supply(spec: &mut Json, entry: Entry<'_>, offer: &Offer) {
    spec["name"] = entry.package().into();
    spec["source"] = offer.source.clone().into();
    spec["sourceNamespace"] = offer.source_namespace.clone().into();
    spec["installPlanApproval"] = text_or(&entry.json["installPlanApproval"], "Automatic").into();
    if !entry.json["subscriptionConfig"].is_empty() {
        spec["config"] = entry.json["subscriptionConfig"].clone();
    }
}

fn create(scene: Scene<'_>, key: &Key, wants: &Wants<'_>) -> Held<Vec<Action>> {
    let mut actions = Vec::new();
    let (offers, is_complete) = Offers::gather(scene, None, wants, &mut actions);
    let lowest = channel::lowest(offers.resolved().map(|(_, offer)| offer.channel.as_str()));
    let Some((entry, offer)) = lowest.and_then(|channel| offers.supplier(channel)).filter(|_| is_complete) else {
        return Ok(actions);
    };
    let mut json = json!({"metadata": {"labels": {CONTROL_LABEL: "true"}}});
    if let Some(group) = standing::missing_group(scene, &key.namespace)? {
        let targets = Some(entry.json["targetNamespaces"].clone()).filter(|targets| !targets.is_empty());
        json["spec"]["targetNamespaces"] = targets.unwrap_or_else(|| vec![key.namespace.clone()].into());
        actions.push(Action::create(Object::named(group, json), "OLM installs nothing in a namespace without one"));
        return Ok(actions);
    }
    for (prefix, want) in wants.iter().filter(|(_, want)| want.is_secured()) {
        let channel = offers.channel_of(want.entry).unwrap_or(&offer.channel);
        set_claim(&mut json, prefix, Some(&claim_for(want.entry, channel)));
    }
    offers.mark_registries(&mut json);
    json["spec"]["channel"] = offer.channel.clone().into();
    json["spec"].set_or_omit("startingCSV", entry.json["startingCSV"].clone());
    supply(&mut json["spec"], entry, offer);
    let reason = format!("{} is requested from {}", entry.name(), entry.registry.key());
    actions.push(Action::create(Object::named(key.clone(), json), reason));
    Ok(actions)
}

fn maintain<'a>(scene: Scene<'a>, subscription: &'a Object, mut wants: Wants<'a>) -> Held<Vec<Action>> {
    let release = release::plan(scene, subscription, &mut wants);
    let mut actions = release.actions;
    let (offers, is_complete) = Offers::gather(scene, Some(subscription), &wants, &mut actions);
    let (held, current) = (claims(subscription), subscription["spec"]["channel"].str());

    let mut due: Claims = held.clone();
    for prefix in &release.erased {
        due.remove(*prefix);
    }
    for (prefix, want) in wants.iter().filter(|(_, want)| want.is_secured()) {
        let channel = match want.entry.is_no_op() {
            true => channel::lowest([current, want.entry.channel()]),
            // Until the catalogs offer a channel, the claim only keeps the operator where it is.
            false => offers.channel_of(want.entry).or(held.get(*prefix).map(|claim| &claim.channel)).map(Text::as_str),
        };
        due.insert((*prefix).into(), claim_for(want.entry, channel.unwrap_or(current)));
    }
    let only_no_op = due.keys().all(|prefix| wants.get(prefix.as_str()).is_some_and(|want| want.entry.is_no_op()));
    let is_pinned = only_no_op || !is_complete || due.values().any(|claim| claim.channel == current);
    let lowest = || channel::lowest(due.values().map(|claim| claim.channel.as_str()));
    let channel = if is_pinned { current } else { lowest().unwrap_or(current) };

    let reason = match (channel == current, due == *held) {
        (false, _) => format!("no request holds it on channel {current}, and {channel} is the lowest that is claimed"),
        (true, false) => "the requests that claim it have changed".into(),
        (true, true) => "its registry entry has changed".into(),
    };
    let update = Action::update(subscription, reason, |json| {
        release.erased.iter().for_each(|prefix| set_claim(json, prefix, None));
        for (prefix, claim) in due.iter().filter(|(prefix, claim)| held.get(*prefix) != Some(claim)) {
            set_claim(json, prefix, Some(claim));
        }
        offers.mark_registries(json);
        json["spec"].set_or_omit("channel", channel);
        if let Some((entry, offer)) = offers.supplier(channel).filter(|_| is_complete) {
            supply(&mut json["spec"], entry, offer);
        }
    });
    match update {
        Some(update) => actions.push(update),
        None if release.is_ready_to_uninstall || standing::is_moving(subscription) => {
            actions.extend(uninstall::remove_operator(scene, subscription).unwrap_or_else(|hold| vec![hold.into()]));
        }
        None => {}
    }
    Ok(actions)
}
