//! One Pulp and its surroundings: what its spec means, what its objects are called, and how they are found.

use super::component::Component;
use super::halt::{Halt, Step};
use super::input::Input;
use super::literal::{or, overlaid};
use super::names::*;
use super::sources::{BY_PULP, parts_of, pulp_index};
use super::views::{Block, PulpView, Spec};
use crate::prelude::*;

pub(crate) struct Site<'a> {
    pub(crate) observed: &'a Observed<'a>,
    pub(crate) pulp: &'a Object,
    pub(crate) spec: &'a Spec,
    pub(crate) name: &'a str,
    pub(crate) now: Time,
    pub(crate) mode: Mode,
    pub(crate) is_openshift: bool,
    /// Whether the API is `v1beta2`.
    pub(crate) is_beta: bool,
    /// The image that api, content and worker should run.
    pub(crate) image: Text,
    /// The labels of everything that belongs to it.
    pub(crate) labels: Json,
    /// The namespace of the watches that cover it.
    scope: &'a str,
}

/// How a Pulp is reached from outside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Plain,
    NodePort,
    LoadBalancer,
    Ingress,
    Route,
}

/// `pulp` or `galaxy`.
pub(crate) fn flavour(pulp: &Object) -> &'static str {
    if pulp["spec"]["deployment_type"] == "galaxy" { "galaxy" } else { "pulp" }
}

fn is_openshift(observed: &Observed<'_>) -> Step<bool> {
    let ask = Question::Serves(OPENSHIFT_CONFIG).on("");
    match observed.answer(&ask).map(|answer| &answer.result) {
        Some(Ok(_)) => Ok(true),
        Some(Err(failure)) if failure.error.is_not_served() => Ok(false),
        _ => Err(Halt::Asking(vec![Action::ask(ask, "pods are set up differently on OpenShift")])),
    }
}

/// The spec ranks above the process's variable, and that above the default.
pub(crate) fn image_named(facts: &Facts, [name, version]: [&str; 2], variable: &str, default: &str) -> Text {
    match facts.variable(variable) {
        Some(image) if !image.is_empty() && name.is_empty() && version.is_empty() => image.into(),
        _ => smol_str::format_smolstr!("{}:{}", or(name, default), or(version, "stable")),
    }
}

impl<'a> Site<'a> {
    pub(crate) fn survey(observed: &'a Observed<'a>, pulp: &'a Object, scope: &'a str, now: Time) -> Step<Self> {
        let is_openshift = is_openshift(observed)?;
        let view = pulp.view::<PulpView>();
        let spec = &view.map_err(|error| Halt::invalid(error.field.trim_start_matches("spec."), &error.cause))?.spec;
        let mode = match spec.ingress_type.to_ascii_lowercase().as_str() {
            "" | "none" => Mode::Plain,
            "nodeport" => Mode::NodePort,
            "loadbalancer" => Mode::LoadBalancer,
            "ingress" => Mode::Ingress,
            "route" => Mode::Route,
            _ => return Err(Halt::invalid("ingress_type", "must be none, nodeport, loadbalancer, ingress or route")),
        };
        let (name, flavour, is_beta) = (pulp.name(), flavour(pulp), pulp.kind().version() == "v1beta2");
        let named = [spec.image.as_str(), spec.image_version.as_str()];
        let image = image_named(observed.facts(), named, "RELATED_IMAGE_PULP", "quay.io/pulp/pulp-minimal");
        let manager = format!("{flavour}-operator");
        let labels = fields! {PART_OF_LABEL: flavour, "app.kubernetes.io/managed-by": manager, PULP_LABEL: name};
        Ok(Self { observed, pulp, spec, name, now, mode, is_openshift, is_beta, image, labels, scope })
    }

    /// The name of one of its objects.
    pub(crate) fn named(&self, suffix: &str) -> Text {
        smol_str::format_smolstr!("{}-{suffix}", self.name)
    }

    pub(crate) fn key(&self, kind: Kind, name: impl Into<Text>) -> Key {
        kind.key(self.pulp.key().namespace.clone(), name)
    }

    pub(crate) fn workload_key(&self, component: Component) -> Key {
        let kind = if component == Component::Database { kinds::STATEFUL_SET } else { kinds::DEPLOYMENT };
        self.key(kind, self.named(component.suffix()))
    }

    pub(crate) fn service_name(&self, component: Component) -> Text {
        smol_str::format_smolstr!("{}-{}-svc", self.name, component.suffix())
    }

    /// An object that outlives the Pulp.
    pub(crate) fn unowned(&self, key: Key, labels: &Json, mut body: Json) -> Object {
        body["metadata"].set_or_omit("labels", labels.clone());
        Object::named(key, body)
    }

    /// An object that goes when the Pulp does.
    pub(crate) fn owned(&self, key: Key, labels: &Json, mut body: Json) -> Object {
        body["metadata"]["ownerReferences"] = vec![controller_reference(self.pulp)].into();
        self.unowned(key, labels, body)
    }

    pub(crate) fn owns(&self, object: &Object) -> bool {
        object.is_owned_by(self.pulp)
    }

    pub(crate) fn labels_of(&self, component: Component) -> Json {
        let (flavour, component) = (flavour(self.pulp), component.name());
        let own = fields! {
            "app": format!("pulp-{component}"),
            COMPONENT_LABEL: component,
            "app.kubernetes.io/instance": format!("{flavour}-{component}-{}", self.name),
            NAME_LABEL: format!("{flavour}-{component}"),
        };
        overlaid(&self.labels, &own)
    }

    /// The labels that select a component's pods. A workload's selector cannot change, so a live one decides.
    pub(crate) fn selector(&self, component: Component) -> Step<Json> {
        let live = self.find(&self.workload_key(component))?.map(|live| &live["spec"]["selector"]["matchLabels"]);
        Ok(live.filter(|labels| !labels.is_empty()).cloned().unwrap_or_else(|| self.labels_of(component)))
    }

    pub(crate) fn block(&self, component: Component) -> &'a Block {
        match component {
            Component::Api => &self.spec.api,
            Component::Content => &self.spec.content,
            Component::Worker => &self.spec.worker,
            Component::Web => &self.spec.web,
            Component::Database => &self.spec.database.pods,
            Component::Cache => &self.spec.cache.pods,
        }
    }

    /// The schemas fill in a count only inside a block that is there, and only some blocks when they are not.
    pub(crate) fn replicas(&self, component: Component) -> i32 {
        let has_block = self.pulp["spec"][component.name()].is_object();
        self.block(component).replicas.unwrap_or(match component {
            Component::Web => has_block.into(),
            Component::Content | Component::Worker if self.is_beta => 2 * i32::from(has_block),
            _ => 1,
        })
    }

    pub(crate) fn manages_database(&self) -> bool {
        self.spec.database.external_db_secret.is_empty()
    }

    pub(crate) fn has_cache(&self) -> bool {
        self.spec.cache.enabled.unwrap_or(self.pulp["spec"]["cache"].is_object())
    }

    pub(crate) fn manages_cache(&self) -> bool {
        self.has_cache() && self.spec.cache.external_cache_secret.is_empty()
    }

    /// The kinds of file storage that the spec asks for, as the status names them.
    pub(crate) fn storage_types(&self) -> Vec<&'static str> {
        let spec = self.spec;
        let offered = [
            ("azure blob", &spec.object_storage_azure_secret),
            ("gcs", &spec.object_storage_gcs_secret),
            ("s3", &spec.object_storage_s3_secret),
            ("StorageClass", &spec.file_storage_storage_class),
            ("PVC", &spec.pvc),
        ];
        offered.into_iter().filter(|(_, field)| !field.is_empty()).map(|(name, _)| name).collect()
    }

    /// The scheme and host under which clients reach it.
    pub(crate) fn root(&self) -> (&'static str, String) {
        let spec = self.spec;
        match self.mode {
            Mode::Ingress if spec.ingress_tls_secret.is_empty() => ("http", spec.ingress_host.to_string()),
            Mode::Ingress => ("https", spec.ingress_host.to_string()),
            Mode::Route => ("https", or(&spec.route_host, "example.com").into()),
            _ => ("http", self.address(Component::Web, WEB_PORT)),
        }
    }

    pub(crate) fn address(&self, component: Component, port: i32) -> String {
        format!("{}.{}.svc.cluster.local:{port}", self.service_name(component), self.pulp.namespace())
    }

    fn labelled(&self, key: &Key) -> Step<Option<&'a Object>> {
        Ok(self.observed.read(&parts_of(key.kind.clone(), self.scope))?.get(&key.namespace, &key.name))
    }

    /// Every Job, Route or Pod that carries its label.
    pub(crate) fn all(&self, kind: Kind) -> Result<Vec<&'a Object>, Unavailable> {
        let objects = self.observed.read(&parts_of(kind, self.scope))?;
        Ok(objects.indexed(BY_PULP, &pulp_index(self.pulp.namespace(), self.name)).collect())
    }

    /// An object that we would make. One without our labels comes to light when its name turns out to be taken.
    pub(crate) fn find(&self, key: &Key) -> Step<Option<&'a Object>> {
        if let Some(object) = self.labelled(key)? {
            return Ok(Some(object));
        }
        let failure = self.observed.attempt(key, Verb::Create).and_then(|attempt| attempt.failure.as_ref());
        match failure {
            Some(failure) if failure.error.reason == "AlreadyExists" => Ok(self.observed.only(key)?),
            _ => Ok(None),
        }
    }

    /// An object that anyone may have made.
    pub(crate) fn find_any(&self, key: &Key) -> Step<Option<&'a Object>> {
        match self.labelled(key)? {
            None => Ok(self.observed.only(key)?),
            found => Ok(found),
        }
    }

    /// The Secret or ConfigMap that a field names, if it names one. It has to exist.
    pub(crate) fn input(&self, kind: Kind, field: &'static str, name: &str) -> Step<Option<Input<'a>>> {
        if name.is_empty() {
            return Ok(None);
        }
        let key = self.key(kind, name);
        let object = self.find_any(&key)?.ok_or_else(|| Halt::missing(field, &key, "does not exist"))?;
        Ok(Some(Input { field, object }))
    }

    pub(crate) fn secret(&self, field: &'static str, name: &str) -> Step<Option<Input<'a>>> {
        self.input(kinds::SECRET, field, name)
    }
}
