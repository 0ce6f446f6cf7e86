//! The package server. A catalog's offer is stored as a PackageManifest of any name, with `status.packageName` if
//! that is not the package's.

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use crate::actors::Stage;
use crate::api::{ApiServer, KindRules};

/// Its catalogs are visible from every namespace.
const GLOBAL_CATALOGS: &str = "openshift-marketplace";

const PACKAGE: Index = Index {
    name: "package",
    values: |manifest| vec![manifest["status"]["packageName"].as_str().unwrap_or(manifest.name()).into()],
};

pub(super) fn rules() -> KindRules {
    KindRules { list: Some(list), index: Some(PACKAGE), ..KindRules::custom(PACKAGE_MANIFEST) }
}

/// Asked for a name, it repeats that name once for each catalog.
fn list(server: &ApiServer, source: &Source) -> Vec<Object> {
    if source.name.is_empty() {
        return server.list(&PACKAGE_MANIFEST, "").filter(|manifest| source.selects(manifest)).cloned().collect();
    }
    let offers = server.indexed(&PACKAGE_MANIFEST, &source.name);
    if source.namespace.is_empty() {
        return offers.cloned().collect();
    }
    let is_visible = |manifest: &&Object| [&source.namespace, GLOBAL_CATALOGS].contains(&manifest.namespace());
    let key = PACKAGE_MANIFEST.key(source.namespace.clone(), source.name.clone());
    offers.filter(is_visible).map(|manifest| Object::named(key.clone(), manifest.json().clone())).collect()
}

/// The CSV at the head of a channel.
pub(super) struct Head {
    pub(super) name: Text,
    pub(super) annotations: Json,
}

/// What a Subscription resolves to. Channels are listed oldest first, and there are no downgrades.
pub(super) fn resolve(subscription: &Object, stage: &mut Stage<'_>) -> Option<Head> {
    let spec = &subscription["spec"];
    let package = spec["name"].as_str().filter(|name| !name.is_empty())?;
    let offers = stage.list(Source::all(PACKAGE_MANIFEST).named(package));
    let manifest = offers.iter().find(|it| it["status"]["catalogSource"] == spec["source"])?;
    let head = |channel: &Json| Head {
        name: channel["currentCSV"]
            .as_str()
            .map_or(format!("{}.{}", spec["name"].str(), channel["name"].str()).into(), Text::from),
        annotations: channel["currentCSVDesc"]["annotations"].clone(),
    };
    let channels = manifest["status"]["channels"].items();
    let wanted = channels.iter().position(|channel| channel["name"] == spec["channel"])?;
    let installed = channels.iter().position(|it| subscription["status"]["installedCSV"] == head(it).name.as_str());
    Some(head(&channels[wanted.max(installed.unwrap_or_default())]))
}
