//! Telling "collected and empty" from "not collected".

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::prelude::*;

use super::manifests::Manifests;
use crate::Listed;

/// Which sets of objects a dump shows that it holds in full.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    kinds: BTreeMap<Kind, Evidence>,
    /// What snapshots say that they listed, and each object that is known by itself.
    listed: BTreeSet<Listed>,
    has_snapshot: bool,
}

#[derive(Clone, Debug, Default)]
struct Evidence {
    /// The namespaces that were collected; `""` for all.
    collected: BTreeSet<Text>,
    /// The namespaces of files that hold one object. Beside a snapshot those only fill its gaps.
    sampled: BTreeSet<Text>,
    /// Whether there is an empty list that does not say where it is from.
    is_empty_somewhere: bool,
    /// The namespaces for which a file is broken; `""` if there is no telling which.
    in_doubt: BTreeSet<Text>,
}

impl Evidence {
    /// An empty list is about all namespaces, unless there are objects to show that it is not.
    fn is_empty_everywhere(&self) -> bool {
        self.is_empty_somewhere && self.collected.is_empty() && self.sampled.is_empty()
    }

    fn covers(&self, namespace: &str, has_snapshot: bool) -> bool {
        let is_in = |namespaces: &BTreeSet<Text>| {
            namespaces.contains(namespace)
                || namespaces.contains("")
                || (namespace.is_empty() && !namespaces.is_empty())
        };
        (is_in(&self.collected) || (is_in(&self.sampled) && !has_snapshot) || self.is_empty_everywhere())
            && !is_in(&self.in_doubt)
    }
}

impl Coverage {
    /// Whether a source can be taken to hold nothing but what the dump has. For a source across all namespaces it is
    /// enough that the kind was collected in some, so ask again about each namespace that matters.
    pub fn covers(&self, source: &Source) -> bool {
        let wanted = Listed::from(source);
        self.kinds.get(&source.kind).is_some_and(|evidence| evidence.covers(&source.namespace, self.has_snapshot))
            || self.lists_around(source).any(|listed| listed.includes(&wanted))
    }

    /// Whether the dump would have had an object of this key, if there had been one.
    pub fn would_show(&self, key: &Key) -> bool {
        let source = Source::only(key);
        self.covers(&source) || self.lists_around(&source).next().is_some()
    }

    /// The kinds that are taken to have no object anywhere, on the word of an empty list.
    pub fn taken_as_empty(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().filter(|(_, evidence)| evidence.is_empty_everywhere()).map(|(kind, _)| kind)
    }

    /// The listed sets whose namespace and name allow this source's, whatever their labels.
    fn lists_around<'a>(&'a self, source: &'a Source) -> impl Iterator<Item = &'a Listed> {
        let (namespace, name) = (source.namespace.as_str(), source.name.as_str());
        [(namespace, name), (namespace, ""), ("", name), ("", "")].into_iter().flat_map(move |(namespace, name)| {
            let first = Listed::from(&Source::within(source.kind.clone(), namespace).named(name));
            let alike = move |listed: &&Listed| {
                listed.kind == source.kind && listed.namespace == namespace && listed.name == name
            };
            self.listed.range(first..).take_while(alike)
        })
    }

    /// `place` is the namespace that the file's folder or name says it is about.
    pub(super) fn learn(&mut self, manifests: &Manifests, place: Option<&str>) {
        for snapshot in &manifests.snapshots {
            self.has_snapshot = true;
            self.listed.extend(snapshot.listed.iter().cloned());
            self.listed.extend(snapshot.unserved.iter().map(|kind| Listed::from(&Source::all(kind.clone()))));
        }
        let (objects, is_single) = (&manifests.objects, manifests.objects.len() == 1 && !manifests.has_list);
        if is_single || !manifests.snapshots.is_empty() {
            self.listed.extend(objects.iter().map(|object| Listed::from(&Source::only(object.key()))));
        }
        // A snapshot holds only what was selected, so an object in it says nothing of its neighbours.
        if !manifests.snapshots.is_empty() {
            return;
        }
        // Objects of several namespaces in one file come from a query across all of them.
        let namespaces: BTreeSet<&str> =
            objects.iter().map(Object::namespace).filter(|name| !name.is_empty()).collect();
        let is_cluster_wide = place.is_none() && namespaces.len() > 1;
        for object in objects {
            let evidence = self.kinds.entry(object.kind().clone()).or_default();
            let known = if is_single { &mut evidence.sampled } else { &mut evidence.collected };
            known.insert(if is_cluster_wide { "" } else { object.namespace() }.into());
        }
        for kind in &manifests.empty_lists {
            let evidence = self.kinds.entry(kind.clone()).or_default();
            match place.or(is_cluster_wide.then_some("")) {
                Some(namespace) => drop(evidence.collected.insert(namespace.into())),
                None => evidence.is_empty_somewhere = true,
            }
        }
    }

    pub(super) fn doubt(&mut self, kind: &Kind, namespace: Option<&str>) {
        self.kinds.entry(kind.clone()).or_default().in_doubt.insert(namespace.unwrap_or_default().into());
    }
}
