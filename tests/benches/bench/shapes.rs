//! Clusters that are large in one place, where the workloads are wide: many things hang on a single object.

use evenkeel_core::controllers::samples::names::{IMAGE_STREAM, SAMPLES_NAMESPACE};
use evenkeel_core::prelude::*;
use evenkeel_sim::scenario::Scenario;
use evenkeel_tests::{play, scenario};

use crate::{Figures, median_ms};

/// A name, a usual size, and the story at any size.
type Shape = (&'static str, usize, fn(usize) -> Scenario);

pub(crate) const SHAPES: [Shape; 4] = [
    ("failing", 100, failing_streams),
    ("guests", 100, guests_of_one_host),
    ("registry", 20, |size| operands(size, 1)),
    ("request", 20, |size| operands(size, size)),
];

pub(crate) fn whole_story(story: &Scenario) -> Figures {
    vec![("the whole story, ms".into(), median_ms(|| (), |()| play(story)))]
}

/// Every stream fails to import, and then recovers.
fn failing_streams(size: usize) -> Scenario {
    let stream = |at: usize| {
        let tag = |tag: usize| json!({"name": tag.to_string(), "from": {"kind": "DockerImage", "name": format!("quay.io/demo/s{at}:{tag}")}});
        let key = IMAGE_STREAM.key(SAMPLES_NAMESPACE, format!("demo-{at}"));
        (key.clone(), Object::named(key, json!({"spec": {"tags": Vec::from_iter((0..4).map(tag))}})))
    };
    let mut story = scenario(&format!(
        "controllers: [samples]
broken: [quay.io]
steps:
- wait: 20m
- expect: {{ConfigMap openshift-cluster-samples-operator/demo-*: {size}}}
- fix: quay.io
- wait: 20m
- expect: {{ConfigMap openshift-cluster-samples-operator/demo-*: absent}}"
    ));
    story.facts.content = [("x86_64".into(), Ok((0..size).map(stream).collect()))].into_iter().collect();
    story
}

/// Hosted clusters are imported, and leave their host together.
fn guests_of_one_host(size: usize) -> Scenario {
    let cluster = |name: &str, annotations: Json| {
        json!({
            "apiVersion": "cluster.open-cluster-management.io/v1", "kind": "ManagedCluster",
            "metadata": {"name": name, "annotations": annotations}, "spec": {"hubAcceptsClient": true},
        })
    };
    let secret = |namespace: &str, name: &str, labels: Json, data: Json| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": namespace, "name": name, "labels": labels}, "stringData": data});
    let import_secret = |cluster: &str| {
        let labels = json!({"managedcluster-import-controller.open-cluster-management.io/import-secret": ""});
        let klusterlet = "{apiVersion: operator.open-cluster-management.io/v1, kind: Klusterlet, metadata: {name: k}}";
        secret(cluster, &format!("{cluster}-import"), labels, json!({"import.yaml": klusterlet}))
    };
    let hosted = json!({
        "import.open-cluster-management.io/klusterlet-deploy-mode": "Hosted",
        "import.open-cluster-management.io/hosting-cluster-name": "host",
    });
    let kubeconfig = secret("g-$n", "auto-import-secret", json!({}), json!({"kubeconfig": "kind: Config"}));
    let guest = [cluster("g-$n", hosted), import_secret("g-$n"), kubeconfig];
    let story = json!({
        "controllers": ["works"],
        "objects": [cluster("host", json!({})), import_secret("host"), {"copies": size, "of": guest}],
        "steps": [
            {"expect": {"ManifestWork host/g-*": 2 * size}},
            {"delete": "ManagedCluster g-*"},
            {"expect": {"ManagedCluster g-*": "absent"}},
        ],
    });
    scenario(&story.to_string())
}

/// One registry of many operators, which are requested so many at a time and then released. Each has a shared operand,
/// an extra resource, a binding and an instance.
fn operands(size: usize, per_request: usize) -> Scenario {
    let object = |api_version: &str, kind: &str, namespace: &str, name: &str, mut body: Json| {
        body.merge(
            &json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}}),
        );
        body
    };
    let ibm = |kind, namespace: &str, spec: Json| {
        object("operator.ibm.com/v1alpha1", kind, namespace, "common", json!({"spec": spec}))
    };
    let names = Vec::from_iter((0..size).map(|at| format!("op{at}")));
    let (mut objects, mut entries, mut services) = (Vec::new(), Vec::new(), Vec::new());
    for name in &names {
        let kind = name.replace("op", "Op");
        let definition = json!({"spec": {
            "group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": format!("{name}s")},
            "versions": [{"name": "v1", "served": true, "storage": true}],
        }});
        let examples = json!([{"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": name}, "spec": {}}]);
        let offer = json!({"status": {
            "catalogSource": "certified", "catalogSourceNamespace": "platform",
            "channels": [{"name": "v1", "currentCSVDesc": {"annotations": {"alm-examples": examples.to_string()}}}],
        }});
        let binding =
            json!({"spec": {"operand": name, "registry": "common", "bindings": {"public": {"secret": name}}}});
        objects.extend([
            object(
                "apiextensions.k8s.io/v1",
                "CustomResourceDefinition",
                "",
                &format!("{name}s.example.com"),
                definition,
            ),
            object("packages.operators.coreos.com/v1", "PackageManifest", "platform", name, offer),
            object("v1", "Secret", "platform", name, json!({"stringData": {"token": format!("token-of-{name}")}})),
            object("operator.ibm.com/v1alpha1", "OperandBindInfo", "platform", name, binding),
        ]);
        entries.push(json!({"name": name, "packageName": name, "channel": "v1", "scope": "public"}));
        let resource = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name, "data": {"data": {"port": "80"}}});
        services.push(json!({"name": name, "spec": {name: {"replicas": 3}}, "resources": [resource]}));
    }
    objects.push(ibm("OperandRegistry", "platform", json!({"operators": entries})));
    objects.push(ibm("OperandConfig", "platform", json!({"services": services})));
    objects.extend(names.chunks(per_request).map(|wanted| {
        let own = |name: &str| json!({"name": name, "apiVersion": "example.com/v1", "kind": name.replace("op", "Op"), "spec": {}});
        let operands = Vec::from_iter(wanted.iter().flat_map(|name| [json!({"name": name}), own(name)]));
        let block = json!({"registry": "common", "registryNamespace": "platform", "operands": operands});
        ibm("OperandRequest", &format!("team-{}", wanted[0]), json!({"requests": [block]}))
    }));
    let story = json!({
        "controllers": ["operands"],
        "operator": {"namespace": "platform", "variables": {"WATCH_NAMESPACE": ""}},
        "objects": objects,
        "steps": [
            {"expect": {"OperandRequest team-*/common": {"status": {"phase": "Running"}}, "Secret team-*/*": size}},
            {"delete": "OperandRequest team-*/common"},
            {"expect": {"Subscription platform/*": "absent"}},
        ],
    });
    scenario(&story.to_string())
}
