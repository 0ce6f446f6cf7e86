//! CustomResourceDefinitions, from the types that objects are read as.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};

use crate::json;
use crate::model::{Json, Kind, Object, kinds};

const KEEP_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

/// A custom kind, with a status subresource.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The kind.
    pub kind: Kind,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
    /// What else kubectl takes for its name.
    pub short_names: &'static [&'static str],
    /// The heading and JSONPath of each column that `kubectl get` shows, besides the age.
    pub columns: &'static [(&'static str, &'static str)],
    /// Those that `--output wide` adds.
    pub wide_columns: &'static [(&'static str, &'static str)],
    /// Its OpenAPI schema.
    pub schema: Json,
}

impl Definition {
    /// A namespaced kind whose objects are read as `T`. The server checks the fields of `T`, and keeps all others.
    pub fn of<T: JsonSchema>(kind: Kind) -> Self {
        let mut settings = SchemaSettings::openapi3().with_transform(RecursiveTransform(make_structural));
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
        let schema = settings.into_generator().into_root_schema_for::<T>().to_value().into();
        Self { kind, namespaced: true, short_names: &[], columns: &[], wide_columns: &[], schema }
    }

    /// Its CustomResourceDefinition.
    pub fn crd(&self) -> Object {
        let (kind, plural) = (&self.kind, self.kind.plural());
        let column = |(name, path): &(&str, &str)| json!({"name": name, "type": "string", "jsonPath": path});
        let age = json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"});
        let wide = self.wide_columns.iter().map(column).map(|mut column| {
            column["priority"] = 1.into();
            column
        });
        let mut spec = json!({
            "group": kind.group(),
            "scope": if self.namespaced { "Namespaced" } else { "Cluster" },
            "names": {"kind": kind.name(), "plural": plural},
            "versions": [{
                "name": kind.version(), "served": true, "storage": true, "subresources": {"status": {}},
                "additionalPrinterColumns": self.columns.iter().map(column).chain([age]).chain(wide).collect::<Json>(),
                "schema": {"openAPIV3Schema": self.schema},
            }],
        });
        spec["names"].set_or_omit("shortNames", self.short_names.to_vec());
        Object::named(kinds::CRD.cluster_key(format!("{plural}.{}", kind.group())), json!({"spec": spec}))
    }
}

/// Defaults stay in the controller: the server would write them into users' objects.
fn make_structural(schema: &mut Schema) {
    for keyword in ["title", "default", "format"] {
        schema.remove(keyword);
    }
    if schema.get("type").is_none_or(|sort| sort == "object") {
        schema.insert(KEEP_UNKNOWN.into(), true.into());
    }
}
