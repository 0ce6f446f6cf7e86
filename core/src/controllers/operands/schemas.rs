//! The four kinds as the server checks them. The comments on fields are what `kubectl explain` prints.
#![allow(dead_code, reason = "only their schemas are used: one field of the wrong type must not hide a whole object")]

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde_json::Value;

use super::names::*;
use crate::prelude::*;

pub(super) fn definitions() -> Vec<Definition> {
    let columns = &[("Phase", ".status.phase"), ("Created At", ".metadata.creationTimestamp")];
    let wide_columns = &[
        ("Service", ".status.services[*].operatorName"),
        ("S_Status", ".status.services[*].status"),
        ("Obj_Name", ".status.services[*].resources[-1].objectName"),
        ("Obj_Status", ".status.services[*].resources[-1].status"),
        ("Last_Transition", ".status.conditions[-1].lastTransitionTime"),
        ("L_Status", ".status.conditions[-1].status"),
        ("Reason", ".status.conditions[-1].reason"),
    ];
    vec![
        Definition { short_names: &["opreq"], columns, wide_columns, ..Definition::of::<Root<Request>>(REQUEST) },
        Definition { short_names: &["opreg"], columns, ..Definition::of::<Root<Registry>>(REGISTRY) },
        Definition { short_names: &["opcon"], columns, ..Definition::of::<Root<Config>>(CONFIG) },
        Definition { short_names: &["opbi"], columns, ..Definition::of::<Root<BindInfo>>(BIND_INFO) },
    ]
}

#[derive(JsonSchema)]
struct Root<Spec> {
    spec: Option<Spec>,
    status: Option<Status>,
}

#[derive(JsonSchema)]
struct Status {
    /// How far the operator has come with it.
    phase: Option<String>,
}

#[derive(JsonSchema)]
struct Request {
    /// What is wanted, by registry.
    requests: Vec<Block>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Block {
    /// The name of an OperandRegistry.
    registry: String,
    /// Where that registry is. The default is the request's namespace.
    registry_namespace: Option<String>,
    operands: Vec<Operand>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Operand {
    /// The name of an entry in the registry.
    name: String,
    /// The names to give to copies, under the keys of an OperandBindInfo.
    bindings: Option<BTreeMap<String, Binding>>,
    /// With a kind, the request gets an object of its own in place of the shared ones.
    kind: Option<String>,
    api_version: Option<String>,
    /// The name of that object.
    instance_name: Option<String>,
    /// The spec of that object.
    spec: Option<BTreeMap<String, Value>>,
}

#[derive(JsonSchema)]
struct Binding {
    secret: Option<String>,
    configmap: Option<String>,
}

#[derive(JsonSchema)]
struct Registry {
    /// The operators that can be requested.
    operators: Option<Vec<Entry>>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Entry {
    /// What requests call it.
    name: String,
    /// What the catalogs call it.
    package_name: String,
    channel: String,
    /// The channels that will do if that one is not offered.
    fallback_channels: Option<Vec<String>>,
    /// The catalog. Without one, the best that offers the channel is taken.
    source_name: Option<String>,
    source_namespace: Option<String>,
    /// Whether other namespaces may request it. The default is private.
    scope: Option<Scope>,
    /// One of namespace (the default), cluster and no-op.
    install_mode: Option<String>,
    /// Where to install it. The default is the registry's namespace.
    namespace: Option<String>,
    /// What a new OperatorGroup serves.
    target_namespaces: Option<Vec<String>>,
    /// Automatic (the default) or Manual.
    install_plan_approval: Option<String>,
    #[schemars(rename = "startingCSV")]
    starting_csv: Option<String>,
    /// Becomes the Subscription's spec.config.
    subscription_config: Option<BTreeMap<String, Value>>,
    /// The service in the OperandConfig, if it is not named like the entry.
    config_name: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
enum Scope {
    Public,
    Private,
}

#[derive(JsonSchema)]
struct Config {
    /// What to make once an operator of the registry with the same name is installed.
    services: Option<Vec<Service>>,
}

#[derive(JsonSchema)]
struct Service {
    name: String,
    /// By kind, what to lay over the spec of the operator's examples.
    spec: Option<BTreeMap<String, Value>>,
    /// Further objects, which are made first.
    resources: Option<Vec<Resource>>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Resource {
    name: String,
    kind: String,
    api_version: String,
    /// The default is the config's.
    namespace: Option<String>,
    labels: Option<BTreeMap<String, String>>,
    annotations: Option<BTreeMap<String, String>>,
    /// If false, an object that exists is left alone.
    force: Option<bool>,
    /// The object's top-level fields.
    data: Option<BTreeMap<String, Value>>,
    owner_references: Option<Vec<Owner>>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Owner {
    api_version: String,
    kind: String,
    name: String,
    controller: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct BindInfo {
    /// The entry whose requests get copies.
    operand: String,
    registry: String,
    /// The default is this object's namespace.
    registry_namespace: Option<String>,
    /// What to copy, under keys that start with public, protected or private.
    bindings: Option<BTreeMap<String, Binding>>,
}
