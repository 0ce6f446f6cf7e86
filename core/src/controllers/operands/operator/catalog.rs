//! Choosing the catalog and channel of an entry.

use std::cmp::Reverse;

use super::channel;
use crate::controllers::operands::hold::{Grade, Held, Hold};
use crate::controllers::operands::names::*;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::sources::MARK;
use crate::controllers::operands::views::Entry;
use crate::prelude::*;

/// PackageManifests cannot be watched, so they are listed again: soon while nothing can be installed, else seldom.
const LIST_AGAIN_WITHOUT_OFFER: Duration = Duration::seconds(20);
const LIST_AGAIN: Duration = Duration::hours(3);

pub(in super::super) struct Offer {
    pub(super) source: Text,
    pub(super) source_namespace: Text,
    pub(super) channel: Text,
}

/// Adds to `actions` what keeps the answer fresh.
pub(in super::super) fn resolve(
    scene: Scene<'_>,
    entry: Entry<'_>,
    subscription: Option<&Object>,
    actions: &mut Vec<Action>,
) -> Held<Offer> {
    let olm_finds_nothing = subscription
        .is_some_and(|it| it["status"]["installedCSV"].is_empty() && it.condition_is_true("ResolutionFailed"));
    let key = PACKAGE_MANIFEST.key(entry.namespace(), entry.package());
    let ask = Question::List(Source::only(&key)).on(entry.json.to_string());
    let answer = scene.observed.answer(&ask);
    let (offer, again) = match answer.map(|answer| (&answer.result, answer.at)) {
        None => (Err(Hold::new(Grade::Passing, &key, "the catalogs are being listed")), scene.now),
        Some((Err(failure), _)) => (Err(Hold::refused(&key, "list", failure, false)), scene.now),
        Some((Ok(reply), at)) => {
            let offer = choose(scene, entry, &key, reply.objects());
            let again = at + if offer.is_ok() && !olm_finds_nothing { LIST_AGAIN } else { LIST_AGAIN_WITHOUT_OFFER };
            (offer, again)
        }
    };
    let reason = "see what the catalogs offer";
    actions.push(if scene.now < again { Action::revisit_at(again, reason) } else { Action::ask(ask, reason) });
    offer
}

fn catalog_of(manifest: &Object) -> (&str, &str) {
    (manifest["status"]["catalogSourceNamespace"].str(), manifest["status"]["catalogSource"].str())
}

fn choose(scene: Scene<'_>, entry: Entry<'_>, key: &Key, manifests: &[Object]) -> Held<Offer> {
    let offer = |(namespace, name): (&str, &str), channel: &str| Offer {
        source: name.into(),
        source_namespace: namespace.into(),
        channel: channel.into(),
    };
    let written = (entry.json["sourceNamespace"].str(), entry.json["sourceName"].str());
    let is_pinned = !written.0.is_empty() && !written.1.is_empty();
    if is_pinned && manifests.is_empty() {
        return Ok(offer(written, entry.channel()));
    }
    let excluded = entry.registry.annotation("excluded-catalogsource").unwrap_or_default();
    let is_allowed = |catalog: (&str, &str)| match is_pinned {
        true => catalog == written,
        false => !catalog.1.is_empty() && !excluded.split(',').any(|name| name.trim() == catalog.1),
    };
    let offering = |channel: &str| -> Vec<(&str, &str)> {
        let has_it = |manifest: &&Object| manifest["status"]["channels"].find("name", channel).is_some();
        manifests.iter().filter(has_it).map(catalog_of).filter(|catalog| is_allowed(*catalog)).collect()
    };
    let is_offered = |channel: &&str| !offering(channel).is_empty();
    let channel =
        Some(entry.channel()).filter(is_offered).or_else(|| channel::highest(entry.fallbacks().filter(is_offered)));
    let Some(channel) = channel else {
        let cause =
            format!("no allowed catalog offers channel {} of {}, or a fallback", entry.channel(), entry.package());
        return Err(Hold::failed(key, cause).advising(format!("correct the entry in {}", entry.registry.key())));
    };
    Ok(offer(best(scene, entry, &offering(channel))?, channel))
}

fn best<'m>(scene: Scene<'_>, entry: Entry<'_>, catalogs: &[(&'m str, &'m str)]) -> Held<(&'m str, &'m str)> {
    if let [only] = catalogs {
        return Ok(*only);
    }
    let own = own_catalog(scene)?;
    let mut ranked = Vec::new();
    for &catalog in catalogs {
        let is_own = own == Some(catalog);
        ranked.push((catalog.0 != entry.namespace(), Reverse(priority(scene, catalog)?), !is_own, catalog));
    }
    Ok(ranked.into_iter().min().map_or_default(|(.., catalog)| catalog))
}

fn priority(scene: Scene<'_>, (namespace, name): (&str, &str)) -> Held<i64> {
    let read = scene.observed.read(&Source::within(CATALOG_SOURCE, namespace)).map_err(Hold::from);
    match read.map(|catalogs| catalogs.get_ignoring_status(namespace, name)) {
        Err(hold) if hold.grade == Grade::Passing => Err(hold),
        found => Ok(found.ok().flatten().and_then(|catalog| catalog["spec"]["priority"].as_i64()).unwrap_or_default()),
    }
}

/// The catalog that the Go operator itself was installed from.
fn own_catalog(scene: Scene<'_>) -> Held<Option<(&str, &str)>> {
    let namespace = &scene.observed.facts().namespace;
    if !scene.watches(namespace) {
        return Ok(None);
    }
    let label = olm_label("ibm-odlm", namespace);
    let own = scene.covering(&SUBSCRIPTION, namespace)?.indexed(MARK, &label).find(|it| it.namespace() == namespace);
    Ok(own.map(|own| (own["spec"]["sourceNamespace"].str(), own["spec"]["source"].str())))
}
