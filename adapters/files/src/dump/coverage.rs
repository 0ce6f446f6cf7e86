//! Telling "collected and empty" from "not collected".

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::prelude::*;

use super::manifests::Manifests;
use crate::Listed;

/// Which sets of objects a dump shows that it holds in full.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    kinds: BTreeMap<Kind, Evidence>,
    /// What snapshots say that they listed.
    listed: BTreeSet<Listed>,
}

#[derive(Clone, Debug, Default)]
struct Evidence {
    /// The namespaces that were collected one by one.
    in_folders: BTreeSet<Text>,
    /// The namespaces of objects in other files. An empty list there counts under `""`.
    elsewhere: BTreeSet<Text>,
    /// The namespaces for which a file is broken; `""` if there is no telling which.
    in_doubt: BTreeSet<Text>,
}

impl Evidence {
    fn covers(&self, namespace: &str) -> bool {
        // Objects of several namespaces side by side come from a query across all of them.
        let is_cluster_wide = self.elsewhere.len() > 1 || self.elsewhere.contains("");
        let is_in = |namespaces: &BTreeSet<Text>| {
            namespaces.contains(namespace) || (namespace.is_empty() && !namespaces.is_empty())
        };
        (is_cluster_wide || is_in(&self.in_folders) || is_in(&self.elsewhere))
            && !is_in(&self.in_doubt)
            && !self.in_doubt.contains("")
    }
}

impl Coverage {
    /// Whether a source can be taken to hold nothing but what the dump has. For a source across all namespaces it is
    /// enough that the kind was collected in some.
    pub fn covers(&self, source: &Source) -> bool {
        let wanted = Listed::from(source);
        let first = Listed::from(&Source::all(source.kind.clone()));
        self.kinds.get(&source.kind).is_some_and(|evidence| evidence.covers(&source.namespace))
            || self.listed.contains(&wanted)
            || self
                .listed
                .range(first..)
                .take_while(|listed| listed.kind == source.kind)
                .any(|listed| listed.includes(&wanted))
    }

    /// Whether the dump would have had an object of this key, if there had been one.
    pub fn would_show(&self, key: &Key) -> bool {
        let is_listed = |listed: &Listed| {
            Listed { label_selector: Text::default(), ..listed.clone() }.includes(&(&Source::only(key)).into())
        };
        self.covers(&Source::only(key)) || self.listed.iter().any(is_listed)
    }

    pub(super) fn learn(&mut self, manifests: &Manifests, folder_namespace: Option<&str>) {
        for snapshot in &manifests.snapshots {
            self.listed.extend(snapshot.listed.iter().cloned());
            self.listed.extend(snapshot.unserved.iter().map(|kind| Listed::from(&Source::all(kind.clone()))));
        }
        // A snapshot holds only what was selected, so an object in it says nothing of its neighbours.
        if !manifests.snapshots.is_empty() {
            return self
                .listed
                .extend(manifests.objects.iter().map(|object| Listed::from(&Source::only(object.key()))));
        }
        let lists = manifests.empty_lists.iter().map(|kind| (kind, folder_namespace.unwrap_or_default()));
        for (kind, namespace) in lists.chain(manifests.objects.iter().map(|object| (object.kind(), object.namespace())))
        {
            let evidence = self.kinds.entry(kind.clone()).or_default();
            if folder_namespace.is_some() { &mut evidence.in_folders } else { &mut evidence.elsewhere }
                .insert(namespace.into());
        }
    }

    pub(super) fn doubt(&mut self, kind: &Kind, namespace: Option<&str>) {
        self.kinds.entry(kind.clone()).or_default().in_doubt.insert(namespace.unwrap_or_default().into());
    }
}
