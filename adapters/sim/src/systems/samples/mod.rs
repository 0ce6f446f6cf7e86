//! OpenShift, as far as the samples operator can tell.

mod importer;
mod invariants;
mod streams;

use evenkeel_core::controllers::samples::{self, names::*};
use evenkeel_core::prelude::*;

use super::System;
use crate::api::KindRules;

pub(super) fn system() -> System {
    let singleton = |kind| KindRules::custom(kind).cluster_scoped().with_status();
    let mut kinds = Vec::from([CONFIG, IMAGE, PROXY].map(singleton));
    kinds.extend([
        singleton(CLUSTER_OPERATOR).also_called("co"),
        KindRules::custom(IMAGE_STREAM).also_called("is").with_status().admitting(streams::admit),
        KindRules { call: Some(importer::import_call), ..KindRules::custom(IMAGE_STREAM_IMPORT) },
        KindRules::custom(TEMPLATE),
    ]);
    let bystander = |name: &str| {
        Object::named(kinds::CONFIG_MAP.key(OPERATOR_NAMESPACE, name), json!({"data": {"content": "not ours"}}))
    };
    let mut objects = vec![Object::named(kinds::NAMESPACE.cluster_key(SAMPLES_NAMESPACE), Json::Null)];
    objects.extend(["kube-root-ca.crt", "openshift-service-ca.crt", "samples-operator-config"].map(bystander));
    System {
        kinds,
        roots: vec![CONFIG],
        release_in: |object| (*object.key() == config_key()).then(|| object["status"]["version"].text()),
        objects,
        namespace: OPERATOR_NAMESPACE,
        actors: vec![Box::new(importer::Importer)],
        invariants: invariants::all(),
        normalise,
        ..System::new(samples::bundle())
    }
}

fn normalise(object: Object) -> Option<Object> {
    Some(object.edited(|json| {
        // The importer's history depends on how its turns fell between the writes, and is not the operator's doing.
        if *object.kind() == IMAGE_STREAM {
            json.remove("status");
            json["metadata"]["annotations"].remove(streams::CHECKED_ANNOTATION);
        }
        // This message quotes the time of the last import.
        let conditions = object["status"]["conditions"].items().iter().enumerate();
        for (at, condition) in conditions.filter(|(_, condition)| condition["reason"] == "FailedImageImports") {
            json["status"]["conditions"].items_mut()[at]["message"] =
                condition["message"].str().split(';').next().unwrap_or_default().into();
        }
    }))
}
