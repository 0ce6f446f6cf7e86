//! How the checks find things in the cluster.

use std::collections::{BTreeMap, BTreeSet};

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::engine::Engine;
use evenkeel_core::prelude::*;

use super::leads::{Leads, local};
use super::reading::{Asked, claimant_namespace, examples, looks_hashed, or};
use crate::api::ApiServer;

/// The cluster as the operator sees it, or as it is.
#[derive(Clone, Copy)]
pub(super) enum View<'a> {
    Observed(&'a Engine, &'a Leads),
    True(&'a ApiServer, &'a Leads),
}

/// For each operand of a request, where it is named: the block, and the place in that.
struct Places(BTreeMap<Text, Vec<(usize, usize)>>);

fn places(request: &Object) -> &BTreeMap<Text, Vec<(usize, usize)>> {
    let gather = |request: &Object| {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for (block, listing) in request["spec"]["requests"].items().iter().enumerate() {
            for (at, item) in listing["operands"].items().iter().enumerate() {
                places.entry(item["name"].text()).or_default().push((block, at));
            }
        }
        Places(places)
    };
    &request.derived(gather).0
}

impl<'a> View<'a> {
    pub(super) fn get(self, key: &Key) -> Option<&'a Object> {
        match self {
            Self::Observed(engine, _) => engine.cached(key),
            Self::True(server, _) => server.get(key),
        }
    }

    pub(super) fn all(self, kind: &Kind) -> Vec<&'a Object> {
        self.within(kind, "")
    }

    pub(super) fn within(self, kind: &Kind, namespace: &str) -> Vec<&'a Object> {
        match self {
            Self::Observed(engine, _) => engine.cached_in(kind, namespace),
            Self::True(server, _) => server.list(kind, namespace).collect(),
        }
    }

    pub(super) fn leads(self) -> &'a Leads {
        let (Self::Observed(_, leads) | Self::True(_, leads)) = self;
        leads
    }

    /// The objects of a kind that may mention one of these names, in one namespace, or in all if that is empty.
    pub(super) fn mentioning(
        self,
        names: impl IntoIterator<Item: AsRef<str>>,
        kind: &Kind,
        namespace: &str,
    ) -> Vec<&'a Object> {
        let keys = names.into_iter().flat_map(|name| self.leads().filed(name.as_ref(), kind, namespace));
        BTreeSet::from_iter(keys).into_iter().filter_map(|key| self.get(key)).collect()
    }

    /// The names behind an object that a config may describe.
    pub(super) fn names_behind_shared(self, key: &Key) -> BTreeSet<Text> {
        // An example of a CSV is made only where its config is.
        let as_example = (!self.within(&CONFIG, &key.namespace).is_empty()).then(|| key.name.clone());
        self.leads().follow(as_example.into_iter().chain([local(&key.namespace, &key.name)]))
    }

    /// The names behind an object that is made for the requests of its own namespace.
    pub(super) fn names_behind_local(self, key: &Key) -> BTreeSet<Text> {
        let given = [key.kind.name(), &key.name].map(|name| local(&key.namespace, name));
        self.leads().follow(given.into_iter().chain([key.name.clone()]))
    }

    /// Each time that a live request names this operand.
    fn asked_of(self, request: &'a Object, operand: &str) -> impl Iterator<Item = Asked<'a>> + use<'a> {
        let found = places(request).get(operand).filter(|_| !request.is_terminating());
        found.into_iter().flatten().map(move |(block, at)| {
            let block = &request["spec"]["requests"][*block];
            let item = &block["operands"][*at];
            let registry = REGISTRY.key(or(&block["registryNamespace"], request.namespace()), block["registry"].text());
            let entry =
                self.get(&registry).and_then(|it| it.find_in(["spec", "operators"], "name", item["name"].str()));
            Asked { request, item, registry, entry }
        })
    }

    /// What the live requests of a namespace name, or of all if it is empty.
    pub(super) fn asked(self, namespace: &str) -> impl Iterator<Item = Asked<'a>> + use<'a> {
        let of_request = move |request| places(request).keys().flat_map(move |name| self.asked_of(request, name));
        self.within(&REQUEST, namespace).into_iter().flat_map(of_request)
    }

    /// The wants for the operands among these names, from one namespace, or from all if that is empty.
    pub(super) fn wants(self, names: BTreeSet<Text>, namespace: &str) -> impl Iterator<Item = Asked<'a>> {
        let for_operand = move |operand: Text| {
            let requests = self.leads().filed(&operand, &REQUEST, namespace).filter_map(move |key| self.get(key));
            requests.flat_map(move |request| self.asked_of(request, &operand))
        };
        names.into_iter().flat_map(for_operand).filter(Asked::is_allowed)
    }

    /// What a claim stands for. Names may hold dots, so there can be several.
    pub(super) fn holding(self, prefix: &str) -> Vec<Asked<'a>> {
        let namespace = claimant_namespace(prefix);
        let rest = &prefix[namespace.len()..];
        if looks_hashed(rest) {
            return self.asked(namespace).filter(|it| it.holds(prefix)).collect();
        }
        let readings = rest.match_indices('.').skip(1).map(|(at, _)| (&rest[1..at], &rest[at + 1..]));
        let found = readings.filter_map(|(name, operand)| Some((self.get(&REQUEST.key(namespace, name))?, operand)));
        found.flat_map(|(request, operand)| self.asked_of(request, operand)).collect()
    }

    /// The Subscriptions of an operand: those in its entry's namespaces, or else those that it claims.
    pub(super) fn subscriptions_of(self, asked: &Asked<'_>) -> Vec<&'a Object> {
        let is_at_home = |it: &Object| [asked.install_namespace(), &asked.registry.namespace].contains(&it.namespace());
        let candidates = self.mentioning([asked.field("packageName").str(), asked.operand()], &SUBSCRIPTION, "");
        let (at_home, mut elsewhere): (Vec<_>, _) =
            candidates.into_iter().filter(|it| asked.could_mean(it)).partition(|it| is_at_home(it));
        elsewhere.retain(|it| asked.has_claim_on(it));
        if at_home.is_empty() { elsewhere } else { at_home }
    }

    /// The sources that may be copied to an object of this key on a want's account, by the BindInfos that `count`.
    pub(super) fn sources_of(self, want: &Asked<'_>, copy: &Key, count: impl Fn(&&Object) -> bool) -> Vec<Key> {
        let mut infos = self.mentioning([want.operand()], &BIND_INFO, "");
        infos.retain(count);
        want.sources_of(copy, &infos)
    }

    pub(super) fn installed(self, subscription: &Object) -> Option<&'a Object> {
        self.get(&CSV.key(subscription.namespace(), subscription["status"]["installedCSV"].text()))
    }

    /// The shared operands and the extra resources of a service, given the operator's CSV.
    pub(super) fn described(self, registry: &Key, names: [&str; 2], csv: Option<&Object>) -> [Vec<Key>; 2] {
        let config = self.get(&CONFIG.key(registry.namespace.clone(), registry.name.clone()));
        let Some(service) = names.iter().find_map(|name| config?.find_in(["spec", "services"], "name", name)) else {
            return Default::default();
        };
        let is_configured = |example: &&Json| {
            let kind = example["kind"].str().to_lowercase();
            !example["spec"].is_null() && service["spec"].fields().iter().any(|(key, _)| key.to_lowercase() == kind)
        };
        let operands = csv.into_iter().flat_map(examples).filter(is_configured);
        let resource = |it: &Json| Kind::of(it).key(or(&it["namespace"], &registry.namespace), it["name"].text());
        [
            operands.map(|it| Kind::of(it).key(registry.namespace.clone(), it["metadata"]["name"].text())).collect(),
            service["resources"].items().iter().map(resource).collect(),
        ]
    }

    /// What a want for a shared operand describes, going by the CSV of its Subscription.
    pub(super) fn described_by(self, want: &Asked<'_>) -> [Vec<Key>; 2] {
        if !want.item["kind"].is_empty() || want.is_no_op() {
            return Default::default();
        }
        let csv = self.subscriptions_of(want).first().and_then(|subscription| self.installed(subscription));
        self.described(&want.registry, want.service_names(), csv)
    }

    /// The wants whose service describes an object.
    pub(super) fn describing(self, key: &Key) -> impl Iterator<Item = Asked<'a>> {
        let wants = self.wants(self.names_behind_shared(key), "");
        wants.filter(move |want| self.described_by(want).iter().any(|keys| keys.contains(key)))
    }
}
