//! What is watched, and the indexes that keep a decision from reading the whole fleet.

use super::names::*;
use super::views::{self, claims, entries, items};
use crate::prelude::*;

/// Requests, by [`registry_slot`] and [`operand_slot`].
pub(super) const ASKING: Index = Index {
    name: "asking",
    values: |request| {
        let slots = |item: &views::Item| [registry_slot(&item.registry), operand_slot(&item.registry, &item.operand)];
        items(request).iter().flat_map(slots).collect()
    },
};

/// Requests, by the claims that their spec or their members could hold.
pub(super) const CLAIMING: Index = Index {
    name: "claiming",
    values: |request| views::known_operands(request).iter().map(|(_, claim)| claim.clone()).collect(),
};

/// Requests by their instances, and configs by their extra resources, each as an [`object_slot`].
pub(super) const DESCRIBING: Index = Index {
    name: "describing",
    values: |object| match *object.kind() == REQUEST {
        true => items(object).iter().filter_map(|item| item.instance.as_ref()).map(object_slot).collect(),
        false => views::services(object).flat_map(|service| service.resources()).map(|it| object_slot(&it.0)).collect(),
    },
};

/// Registries, by each [`slot`] in which a Subscription could be that of an entry.
pub(super) const SUBSCRIBING: Index = Index {
    name: "subscribing",
    values: |registry| {
        let places = entries(registry).flat_map(|entry| entry.homes().map(move |home| (entry, home)));
        places.flat_map(|(entry, home)| [slot(home, entry.name()), slot(home, entry.package())]).collect()
    },
};

/// Subscriptions, by the [`slot`] of their namespace and package.
pub(super) const PACKAGE: Index = Index {
    name: "package",
    values: |subscription| vec![slot(subscription.namespace(), views::package(subscription))],
};

/// Subscriptions, by the [`slot`] of each CSV that their status names.
pub(super) const INSTALLING: Index = Index {
    name: "installing",
    values: |subscription| views::named_csvs(subscription).map(|csv| slot(subscription.namespace(), csv)).collect(),
};

/// Subscriptions, by each claim, and by each `<namespace>.<request>` that could hold it: names may have dots in them.
pub(super) const CLAIMANT: Index = Index {
    name: "claimant",
    values: |subscription| {
        let prefixes = claims(subscription).keys();
        let stems = prefixes.clone().flat_map(|it| it.match_indices('.').skip(1).map(|(at, _)| it[..at].into()));
        prefixes.cloned().chain(stems).collect()
    },
};

/// CSVs by their name, in whichever namespace.
pub(super) const NAMED: Index = Index { name: "named", values: |csv| vec![csv.name().into()] };

/// CSVs and Subscriptions by OLM's labels, and Secrets and ConfigMaps by those of BindInfos.
pub(super) const MARK: Index = Index {
    name: "mark",
    values: |object| {
        let labels = object["metadata"]["labels"].fields().iter().map(|(label, _)| label);
        labels
            .filter(|label| label.starts_with("operators.coreos.com/") || label.ends_with("/bindinfo"))
            .cloned()
            .collect()
    },
};

pub(super) fn slot(namespace: &str, name: &str) -> Text {
    [namespace, name].join("/").into()
}

pub(super) fn registry_slot(registry: &Key) -> Text {
    slot(&registry.namespace, &registry.name)
}

pub(super) fn operand_slot(registry: &Key, operand: &str) -> Text {
    [&registry.namespace, &registry.name, operand].join("/").into()
}

pub(super) fn object_slot(key: &Key) -> Text {
    [key.kind.group(), key.kind.name(), &key.namespace, &key.name].join("/").into()
}

/// Whether a namespace may hold so many of this kind that only labelled or named ones are watched.
pub(super) fn is_data(kind: &Kind) -> bool {
    [kinds::SECRET, kinds::CONFIG_MAP].contains(kind)
}

pub(super) fn is_custom(kind: &Kind) -> bool {
    kind.group().contains('.') && !kind.group().ends_with("k8s.io")
}

/// The objects of one of the kinds that the controller is built around.
pub(super) fn of(kind: &Kind, namespace: &str) -> Source {
    let source = Source::within(kind.clone(), namespace);
    match kind {
        kind if *kind == REQUEST => source.indexed(ASKING).indexed(CLAIMING).indexed(DESCRIBING),
        kind if *kind == REGISTRY => source.indexed(SUBSCRIBING),
        kind if *kind == CONFIG => source.indexed(DESCRIBING),
        kind if *kind == SUBSCRIPTION => source.indexed(PACKAGE).indexed(INSTALLING).indexed(CLAIMANT).indexed(MARK),
        kind if *kind == CSV => {
            source.labelled(LabelRule::Absent(COPIED_CSV_LABEL.into())).indexed(MARK).indexed(NAMED)
        }
        kind if *kind == OPERATOR_GROUP => source.metadata(),
        kind if is_data(kind) => source.labelled(LabelRule::Equals(WATCHED_LABEL.into(), "true".into())).indexed(MARK),
        _ => source,
    }
}

/// All there is of a kind. Where [`of`] leaves nothing out it is that source, or the same objects would be watched twice.
pub(super) fn whole(kind: &Kind, namespace: &str) -> Source {
    Source { labels: Vec::new(), metadata_only: false, ..of(kind, namespace) }
}
