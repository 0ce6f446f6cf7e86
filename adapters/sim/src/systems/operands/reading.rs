//! What the checks need to know of requests, registries and configs. This shares names with the controller, and no
//! logic.

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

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
    prefix == plain || (needs_hash && looks_hashed(prefix.strip_prefix(request.namespace()).unwrap_or_default()))
}

/// Whether what follows the namespace in a claim could be two hashes.
pub(super) fn looks_hashed(rest: &str) -> bool {
    rest.len() == 30 && rest.chars().all(|c| c == '.' || c.is_ascii_hexdigit())
}

impl<'a> Asked<'a> {
    pub(super) fn operand(&self) -> &'a str {
        self.item["name"].str()
    }

    pub(super) fn field(&self, name: &str) -> &'a Json {
        static ABSENT: Json = Json::Null;
        self.entry.map_or(&ABSENT, |entry| &entry[name])
    }

    pub(super) fn service_names(&self) -> [&'a str; 2] {
        [or(self.field("configName"), self.operand()), self.operand()]
    }

    pub(super) fn could_mean(&self, subscription: &Object) -> bool {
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
