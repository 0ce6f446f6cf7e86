//! What the checks need to know of requests, registries and configs. This shares names with the controller, and no
//! logic.

use std::collections::BTreeMap;

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::engine::Engine;
use evenkeel_core::prelude::*;

use crate::api::ApiServer;

/// The cluster as the operator sees it, or as it is.
#[derive(Clone, Copy)]
pub(super) enum View<'a> {
    Observed(&'a Engine),
    True(&'a ApiServer),
}

/// One operand that a request names.
pub(super) struct Asked<'a> {
    pub(super) request: &'a Object,
    pub(super) item: &'a Json,
    pub(super) registry: Key,
    pub(super) entry: Option<&'a Json>,
}

pub(super) fn or<'a>(field: &'a Json, default: &'a str) -> &'a str {
    if field.str().is_empty() { default } else { field.str() }
}

pub(super) fn is_true(object: &Object, label: &str) -> bool {
    object.label(label) == Some("true")
}

pub(super) fn examples(csv: &Object) -> &[Json] {
    struct Examples(Json);
    let parse = |csv: &Object| {
        let text = csv.annotation("alm-examples").unwrap_or_default();
        Examples(evenkeel_core::serde_json::from_str(text).unwrap_or_default())
    };
    csv.derived(parse).0.items()
}

/// The prefix and channel of each claim.
pub(super) fn claims(subscription: &Json) -> impl Iterator<Item = (&str, &str)> {
    let annotations = subscription["metadata"]["annotations"].fields().iter();
    annotations.filter_map(|(key, value)| Some((as_claim(key, value)?, value.str())))
}

/// The prefixes of those claims that come from one namespace.
pub(super) fn claims_from<'a>(subscription: &'a Json, namespace: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let (annotations, start) = (subscription["metadata"]["annotations"].fields(), format!("{namespace}."));
    let following = annotations[annotations.partition_point(|(key, _)| key.as_str() < start.as_str())..].iter();
    following.take_while(move |(key, _)| key.starts_with(&start)).filter_map(|(key, value)| as_claim(key, value))
}

fn as_claim<'a>(key: &'a str, value: &Json) -> Option<&'a str> {
    key.strip_suffix("/request").filter(|_| *value != "true")
}

pub(super) fn claimant_namespace(prefix: &str) -> &str {
    prefix.split('.').next().unwrap_or_default()
}

/// Whether a claim is that of this request on this operand. A name that is no valid key is hashed.
pub(super) fn is_claim_of(prefix: &str, request: &Object, operand: &str) -> bool {
    let plain = format!("{}.{}.{operand}", request.namespace(), request.name());
    let needs_hash = plain.len() > 253 || plain.contains(|c: char| !matches!(c, 'a'..='z' | '0'..='9' | '-' | '.'));
    let hashes = prefix.strip_prefix(request.namespace()).unwrap_or_default();
    prefix == plain || (needs_hash && hashes.len() == 30 && hashes.chars().all(|c| c == '.' || c.is_ascii_hexdigit()))
}

impl<'a> View<'a> {
    pub(super) fn get(self, key: &Key) -> Option<&'a Object> {
        match self {
            Self::Observed(engine) => engine.cached(key),
            Self::True(server) => server.get(key),
        }
    }

    pub(super) fn all(self, kind: &Kind) -> Vec<&'a Object> {
        self.within(kind, "")
    }

    pub(super) fn within(self, kind: &Kind, namespace: &str) -> Vec<&'a Object> {
        match self {
            Self::Observed(engine) => engine.cached_in(kind, namespace),
            Self::True(server) => server.list(kind, namespace).collect(),
        }
    }

    /// What the live requests of a namespace name, or of all if it is empty.
    pub(super) fn asked(self, namespace: &str) -> Vec<Asked<'a>> {
        let (mut asked, mut registries) = (Vec::new(), BTreeMap::new());
        for request in self.within(&REQUEST, namespace).into_iter().filter(|request| !request.is_terminating()) {
            for block in request["spec"]["requests"].items() {
                let registry =
                    REGISTRY.key(or(&block["registryNamespace"], request.namespace()), block["registry"].text());
                let found = *registries.entry(registry.clone()).or_insert_with(|| self.get(&registry));
                for item in block["operands"].items() {
                    let entry = found.and_then(|it| it.find_in(["spec", "operators"], "name", item["name"].str()));
                    asked.push(Asked { request, item, registry: registry.clone(), entry });
                }
            }
        }
        asked
    }

    pub(super) fn wants(self, namespace: &str) -> impl Iterator<Item = Asked<'a>> + use<'a> {
        self.asked(namespace).into_iter().filter(Asked::is_allowed)
    }

    /// The Subscriptions of an operand: those in its entry's namespaces, or else those that it claims.
    pub(super) fn subscriptions_of(self, asked: &Asked<'_>) -> Vec<&'a Object> {
        let is_at_home = |it: &Object| [asked.install_namespace(), &asked.registry.namespace].contains(&it.namespace());
        let (at_home, mut elsewhere): (Vec<_>, _) =
            self.all(&SUBSCRIPTION).into_iter().filter(|it| asked.could_mean(it)).partition(|it| is_at_home(it));
        elsewhere.retain(|it| asked.has_claim_on(it));
        if at_home.is_empty() { elsewhere } else { at_home }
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

    /// A test for the wants that describe an object. It follows up only those whose service or CSV has that name.
    pub(super) fn describing(self, key: &'a Key) -> impl Fn(&Asked<'_>) -> bool {
        let services = self.all(&CONFIG).into_iter().flat_map(|config| config["spec"]["services"].items());
        let listing: Vec<&str> = services
            .filter(|it| it["resources"].find("name", &key.name).is_some())
            .map(|it| it["name"].str())
            .collect();
        let mut csvs = self.all(&CSV);
        csvs.retain(|csv| examples(csv).iter().any(|it| it["metadata"]["name"].str() == key.name));
        let mut offering = self.all(&SUBSCRIPTION);
        offering.retain(|it| csvs.iter().any(|csv| it["status"]["installedCSV"] == csv.name()));
        move |want| {
            (want.service_names().iter().any(|it| listing.contains(it))
                || offering.iter().any(|it| want.could_mean(it)))
                && self.described_by(want).concat().contains(key)
        }
    }
}

impl<'a> Asked<'a> {
    pub(super) fn operand(&self) -> &'a str {
        self.item["name"].str()
    }

    pub(super) fn field(&self, name: &str) -> &'a Json {
        static ABSENT: Json = Json::Null;
        self.entry.map_or(&ABSENT, |entry| &entry[name])
    }

    fn service_names(&self) -> [&'a str; 2] {
        [or(self.field("configName"), self.operand()), self.operand()]
    }

    fn could_mean(&self, subscription: &Object) -> bool {
        subscription["spec"]["name"] == *self.field("packageName") || subscription.name() == self.operand()
    }

    pub(super) fn is_in_scope(&self) -> bool {
        *self.field("scope") == "public" || self.request.namespace() == self.registry.namespace
    }

    pub(super) fn is_allowed(&self) -> bool {
        self.entry.is_some() && self.is_in_scope()
    }

    pub(super) fn is_no_op(&self) -> bool {
        *self.field("installMode") == "no-op"
    }

    pub(super) fn install_namespace(&self) -> &str {
        if *self.field("installMode") == "cluster" {
            GLOBAL_NAMESPACE
        } else {
            or(self.field("namespace"), &self.registry.namespace)
        }
    }

    pub(super) fn holds(&self, prefix: &str) -> bool {
        is_claim_of(prefix, self.request, self.operand())
    }

    pub(super) fn has_claim_on(&self, subscription: &Object) -> bool {
        claims_from(subscription, self.request.namespace()).any(|prefix| self.holds(prefix))
    }

    /// The sources that may be copied to an object of this key on this want's account.
    pub(super) fn sources_of(&self, copy: &Key, infos: &[&Object]) -> Vec<Key> {
        let form = if copy.kind == kinds::SECRET { "secret" } else { "configmap" };
        let mut sources = Vec::new();
        for info in infos.iter().filter(|_| copy.namespace == self.request.namespace()) {
            let spec = &info["spec"];
            let registry = REGISTRY.key(or(&spec["registryNamespace"], info.namespace()), spec["registry"].text());
            let homes = [&self.registry.namespace, self.install_namespace(), self.field("namespace").str()];
            let applies =
                registry == self.registry && spec["operand"] == self.operand() && homes.contains(&info.namespace());
            for (key, binding) in spec["bindings"].fields().iter().filter(|_| applies) {
                let given = self.item["bindings"][key.as_str()][form].str();
                let is_named = given == copy.name;
                let is_default = given.is_empty() && copy.name == format!("{}-{}", info.name(), binding[form].str());
                if (key.starts_with("public") && (is_named || is_default))
                    || (key.starts_with("protected") && is_named)
                    || (key.starts_with("private") && is_named && copy.namespace == registry.namespace)
                {
                    sources.push(copy.kind.key(registry.namespace.clone(), binding[form].text()));
                }
            }
        }
        sources
    }
}
