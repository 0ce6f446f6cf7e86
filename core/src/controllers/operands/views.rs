//! The four kinds and OLM's, as the controller reads them. A field of the wrong type reads as absent.

use std::collections::{BTreeMap, BTreeSet};

use super::names::*;
use crate::prelude::*;

/// A string field, or its default if it is empty.
pub(super) fn text_or<'a>(field: &'a Json, default: &'a str) -> &'a str {
    field.as_str().filter(|text| !text.is_empty()).unwrap_or(default)
}

/// The registry that a block of a request, or a BindInfo's spec, names.
pub(super) fn registry_of(holder: &Object, block: &Json) -> Key {
    REGISTRY.key(text_or(&block["registryNamespace"], holder.namespace()), block["registry"].text())
}

pub(super) fn is_owned(object: &Object) -> bool {
    object.label(CONTROL_LABEL) == Some("true")
}

pub(super) fn is_managed(subscription: &Object) -> bool {
    subscription.label(CONTROL_LABEL).is_some()
}

pub(super) fn is_kept(object: &Object) -> bool {
    object.label(KEEP_LABEL) == Some("true")
}

/// One operand in the spec of a request.
pub(super) struct Item {
    pub(super) registry: Key,
    pub(super) operand: Text,
    pub(super) claim: Text,
    /// The request's own object, if the item has a `kind`.
    pub(super) instance: Option<Key>,
    pub(super) json: Json,
}

struct RequestView {
    items: Vec<Item>,
    /// The items' positions, sorted by operand.
    by_operand: Vec<usize>,
    known: Vec<(Text, Text)>,
    /// The positions in `known`, sorted by claim.
    by_claim: Vec<usize>,
}

fn request_view(request: &Object) -> RequestView {
    let item = |block: &Json, position: usize, json: &Json| {
        let instance = (!json["kind"].str().is_empty()).then(|| {
            let hash = short_hash(&format!("{}{}{position}", json["apiVersion"].str(), json["kind"].str()));
            Kind::of(json)
                .key(request.namespace(), text_or(&json["instanceName"], &format!("{}-{hash}", request.name())))
        });
        let (operand, claim) = (json["name"].text(), claim_prefix(request.key(), json["name"].str()));
        Item { registry: registry_of(request, block), operand, claim, instance, json: json.clone() }
    };
    let mut items = Vec::new();
    for block in request["spec"]["requests"].items() {
        items.extend(block["operands"].items().iter().enumerate().map(|(position, json)| item(block, position, json)));
    }
    items.shrink_to_fit();
    let mut by_operand = Vec::from_iter(0..items.len());
    by_operand.sort_by_key(|at| &items[*at].operand);
    let (members, mut seen) = (request["status"]["members"].items().iter(), BTreeSet::new());
    let operands = items.iter().map(|item| item.operand.as_str()).chain(members.map(|member| member["name"].str()));
    let known =
        Vec::from_iter(operands.filter(|it| seen.insert(*it)).map(|it| (it.into(), claim_prefix(request.key(), it))));
    let mut by_claim = Vec::from_iter(0..known.len());
    by_claim.sort_by_key(|at| &known[*at].1);
    RequestView { items, by_operand, known, by_claim }
}

pub(super) fn items(request: &Object) -> &[Item] {
    &request.derived(request_view).items
}

pub(super) fn items_of<'a>(request: &'a Object, operand: &str) -> impl Iterator<Item = &'a Item> + use<'a> {
    let RequestView { items, by_operand, .. } = request.derived(request_view);
    let start = by_operand.partition_point(|at| items[*at].operand.as_str() < operand);
    let end = by_operand.partition_point(|at| items[*at].operand.as_str() <= operand);
    by_operand[start..end].iter().map(|at| &items[*at])
}

/// The operands in a request's spec and then those left among its members, each once and with its claim.
pub(super) fn known_operands(request: &Object) -> &[(Text, Text)] {
    &request.derived(request_view).known
}

/// Which of the [`known_operands`] has this claim.
pub(super) fn operand_claiming<'a>(request: &'a Object, prefix: &str) -> Option<&'a str> {
    let RequestView { known, by_claim, .. } = request.derived(request_view);
    let found = by_claim.binary_search_by_key(&prefix, |at| known[*at].1.as_str()).ok()?;
    Some(&known[by_claim[found]].0)
}

/// The items of a request that have this claim.
pub(super) fn items_claiming<'a>(request: &'a Object, prefix: &str) -> impl Iterator<Item = &'a Item> + use<'a> {
    operand_claiming(request, prefix).into_iter().flat_map(|operand| items_of(request, operand))
}

/// The record that a request's status has of an operand.
pub(super) fn member<'a>(request: &'a Object, operand: &str) -> Option<&'a Json> {
    request.find_in(["status", "members"], "name", operand)
}

/// One operator of a registry.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) registry: &'a Object,
    pub(super) json: &'a Json,
}

/// Of entries with one name, only the first counts.
pub(super) fn entry<'a>(registry: &'a Object, name: &str) -> Option<Entry<'a>> {
    Some(Entry { registry, json: registry.find_in(["spec", "operators"], "name", name)? })
}

pub(super) fn entries(registry: &Object) -> impl Iterator<Item = Entry<'_>> {
    let first = |json: &Json| entry(registry, json["name"].str()).filter(|first| std::ptr::eq(first.json, json));
    registry["spec"]["operators"].items().iter().filter_map(first)
}

/// The entries that have this value as their name, or in `field`: `packageName` or `configName`.
pub(super) fn entries_called<'a>(
    registry: &'a Object,
    field: &'static str,
    value: &str,
) -> impl Iterator<Item = Entry<'a>> {
    struct Aliases(BTreeSet<(Text, Text)>);
    let Aliases(pairs) = registry.derived(|registry| {
        let pairs = |json: &Json| ["packageName", "configName"].map(|field| (json[field].text(), json["name"].text()));
        Aliases(registry["spec"]["operators"].items().iter().flat_map(pairs).collect())
    });
    let aliased = pairs.range((value.into(), Text::default())..).take_while(move |(alias, _)| alias == value);
    let aliased = aliased.filter_map(|(_, name)| entry(registry, name)).filter(move |it| it.json[field].str() == value);
    entry(registry, value).into_iter().chain(aliased)
}

impl<'a> Entry<'a> {
    pub(super) fn name(self) -> &'a str {
        self.json["name"].str()
    }

    pub(super) fn package(self) -> &'a str {
        self.json["packageName"].str()
    }

    pub(super) fn channel(self) -> &'a str {
        self.json["channel"].str()
    }

    pub(super) fn fallbacks(self) -> impl Iterator<Item = &'a str> {
        self.json["fallbackChannels"].items().iter().map(Json::str)
    }

    pub(super) fn accepts(self, channel: &str) -> bool {
        self.channel() == channel || self.fallbacks().any(|fallback| fallback == channel)
    }

    pub(super) fn is_no_op(self) -> bool {
        self.json["installMode"] == "no-op"
    }

    pub(super) fn namespace(self) -> &'a str {
        text_or(&self.json["namespace"], self.registry.namespace())
    }

    pub(super) fn install_namespace(self) -> &'a str {
        if self.json["installMode"] == "cluster" { GLOBAL_NAMESPACE } else { self.namespace() }
    }

    /// The namespaces in which its Subscription is looked for.
    pub(super) fn homes(self) -> impl Iterator<Item = &'a str> {
        let other = Some(self.registry.namespace()).filter(|namespace| *namespace != self.install_namespace());
        std::iter::once(self.install_namespace()).chain(other)
    }

    /// The Subscription to create if it has none.
    pub(super) fn subscription_key(self) -> Key {
        SUBSCRIPTION.key(self.install_namespace(), self.package())
    }

    pub(super) fn config_key(self) -> Key {
        CONFIG.key(self.registry.namespace(), self.registry.name())
    }

    pub(super) fn config_name(self) -> &'a str {
        text_or(&self.json["configName"], self.name())
    }

    /// Of entries that disagree, the lowest wins.
    pub(super) fn rank(self) -> (&'a Key, &'a str) {
        (self.registry.key(), self.name())
    }
}

/// One service of a config.
#[derive(Clone, Copy)]
pub(super) struct Service<'a> {
    pub(super) config: &'a Object,
    pub(super) json: &'a Json,
}

pub(super) fn services(config: &Object) -> impl Iterator<Item = Service<'_>> {
    config["spec"]["services"].items().iter().map(move |json| Service { config, json })
}

/// The service of that config name, or else the one named like the operand.
pub(super) fn service<'a>(config: &'a Object, config_name: &str, operand: &str) -> Option<Service<'a>> {
    let named = |name: &str| config.find_in(["spec", "services"], "name", name);
    Some(Service { config, json: named(config_name).or_else(|| named(operand))? })
}

impl<'a> Service<'a> {
    /// What it lays over the operator's examples of a kind.
    pub(super) fn spec_for(self, kind: &Kind) -> Option<&'a Json> {
        let mut specs = self.json["spec"].fields().iter();
        specs.find(|(name, _)| name.eq_ignore_ascii_case(kind.name())).map(|(_, spec)| spec)
    }

    pub(super) fn resources(self) -> impl Iterator<Item = (Key, &'a Json)> {
        self.json["resources"].items().iter().map(move |item| {
            (Kind::of(item).key(text_or(&item["namespace"], self.config.namespace()), item["name"].text()), item)
        })
    }
}

/// A want, as a Subscription records it. Older operators left some of the three parts out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Claim {
    pub(super) channel: Text,
    pub(super) operator_namespace: Option<Text>,
    pub(super) config: Option<Text>,
}

/// Claims by their prefix.
pub(super) type Claims = BTreeMap<Text, Claim>;

pub(super) fn claims(subscription: &Object) -> &Claims {
    subscription.derived(|subscription| {
        let claim = |(key, channel): &(Text, Json)| {
            // Version 1 of the Go operator wrote `true` under keys like these, which claims nothing.
            let prefix = key.strip_suffix("/request").filter(|_| *channel != "true")?;
            let part = |suffix: &str| subscription.annotation(&[prefix, suffix].concat()).map(Text::from);
            let (operator_namespace, config) = (part("/operatorNamespace"), part("/config"));
            Some((prefix.into(), Claim { channel: channel.text(), operator_namespace, config }))
        };
        subscription["metadata"]["annotations"].fields().iter().filter_map(claim).collect::<Claims>()
    })
}

/// Writes or, for `None`, erases all three parts of a claim.
pub(super) fn set_claim(subscription: &mut Json, prefix: &str, claim: Option<&Claim>) {
    let parts =
        claim.map(|claim| [Some(claim.channel.clone()), claim.operator_namespace.clone(), claim.config.clone()]);
    for (suffix, value) in ["/request", "/operatorNamespace", "/config"].into_iter().zip(parts.unwrap_or_default()) {
        let (annotations, key) = (&mut subscription["metadata"]["annotations"], [prefix, suffix].concat());
        match value {
            Some(value) => annotations[key.as_str()] = value.into(),
            None => drop(annotations.remove(&key)),
        }
    }
}

pub(super) fn package(subscription: &Object) -> &str {
    subscription["spec"]["name"].str()
}

/// The CSVs that a Subscription has installed, or is about to.
pub(super) fn named_csvs(subscription: &Object) -> impl Iterator<Item = &str> {
    let names = ["installedCSV", "currentCSV"].map(|field| subscription["status"][field].str());
    names.into_iter().filter(|name| !name.is_empty())
}

/// The example objects of a CSV, or what is wrong with them.
pub(super) fn examples(csv: &Object) -> &Result<Json, String> {
    csv.derived(|csv| {
        let text = csv.annotation("alm-examples").ok_or("it has no alm-examples annotation")?;
        let examples: Json = serde_json::from_str(text).map_err(|error| format!("alm-examples: {error}"))?;
        match examples.items().iter().position(|example| !example.is_object()) {
            _ if !matches!(examples, Json::Array(_)) => Err("alm-examples is not a list".into()),
            Some(position) => Err(format!("alm-examples[{position}] is not an object")),
            None => Ok(examples),
        }
    })
}
