use evenkeel_core::prelude::*;

use super::ApiServer;
use crate::actors::Stage;

/// What sets one kind apart from the others.
#[derive(Clone)]
pub struct KindRules {
    /// The kind.
    pub kind: Kind,
    /// What else kubectl lets people call it.
    pub short_names: Vec<Text>,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
    /// Whether `status` is a subresource.
    pub status_subresource: bool,
    /// What moves `metadata.generation`.
    pub generation: Generation,
    /// Whether a CRD defines it, rather than Kubernetes itself.
    pub custom: bool,
    /// Fills in defaults and refuses what is invalid, on every write.
    pub admit: fn(&Admission<'_>, &mut Json) -> Result<(), ApiError>,
    /// For a kind that is a call and never stored: what creating one does.
    pub call: Option<CallHandler>,
    /// For an aggregated API whose lists are not what is stored: what a list holds.
    pub list: Option<ListHandler>,
    /// What [`ApiServer::indexed`] finds its objects by.
    pub index: Option<Index>,
}

type ListHandler = fn(&ApiServer, &Source) -> Vec<Object>;
type CallHandler = fn(&mut Stage<'_>, &Object) -> Result<(), ApiError>;

/// What moves an object's `metadata.generation`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generation {
    /// It has none.
    Absent,
    /// Any change outside `metadata` and the status subresource.
    Spec,
    /// Those, and annotations too.
    SpecAndAnnotations,
}

/// The circumstances of a write.
pub struct Admission<'a> {
    /// The stored object; `None` for a creation.
    pub old: Option<&'a Object>,
    /// The endpoint written.
    pub part: Part,
    /// The rest of the cluster.
    pub server: &'a ApiServer,
    /// The present.
    pub now: Time,
}

impl KindRules {
    /// A namespaced custom resource that stores whatever it is sent.
    pub fn custom(kind: Kind) -> Self {
        let generation = Generation::Spec;
        Self {
            kind,
            short_names: Vec::new(),
            namespaced: true,
            status_subresource: false,
            generation,
            custom: true,
            admit: |_, _| Ok(()),
            call: None,
            list: None,
            index: None,
        }
    }

    /// The kind that a CustomResourceDefinition defines. Its schema plays no part.
    pub fn defined_by(crd: &Object) -> Self {
        let spec = &crd["spec"];
        let version = spec["versions"]
            .items()
            .iter()
            .find(|version| version["storage"].is_true())
            .unwrap_or(&spec["versions"][0]);
        let kind =
            Kind::parse(&format!("{}/{}", spec["group"].str(), version["name"].str()), spec["names"]["kind"].str());
        let status_subresource = version["subresources"]["status"].is_object();
        let short_names = spec["names"]["shortNames"].items().iter().map(Json::text).collect();
        Self { namespaced: spec["scope"] != "Cluster", status_subresource, short_names, ..Self::custom(kind) }
    }

    /// A CustomResourceDefinition that serves this kind with no schema.
    pub fn definition(&self) -> Object {
        let (kind, schema) =
            (self.kind.clone(), json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}));
        let definition =
            Definition { kind, namespaced: self.namespaced, short_names: &[], columns: &[], wide_columns: &[], schema };
        definition.crd().edited(|json| {
            if !self.status_subresource {
                json["spec"]["versions"].items_mut()[0].remove("subresources");
            }
        })
    }

    /// The object of this kind that one of a dependent's owner references names.
    pub(crate) fn owner_key(&self, reference: &Json, dependent: &Object) -> Key {
        self.kind.key(if self.namespaced { dependent.namespace() } else { "" }, reference["name"].text())
    }

    /// Takes the kind out of namespaces.
    pub fn cluster_scoped(self) -> Self {
        Self { namespaced: false, ..self }
    }

    /// Adds a short name.
    pub fn also_called(mut self, short_name: &str) -> Self {
        self.short_names.push(short_name.into());
        self
    }

    /// Makes `status` a subresource.
    pub fn with_status(self) -> Self {
        Self { status_subresource: true, ..self }
    }

    /// Sets the defaults and validation.
    pub fn admitting(self, admit: fn(&Admission<'_>, &mut Json) -> Result<(), ApiError>) -> Self {
        Self { admit, ..self }
    }
}
