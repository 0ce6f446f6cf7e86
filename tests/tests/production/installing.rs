use evenkeel_tests::{WORKLOADS, checkout, evenkeel_operator};

use super::*;

fn manifests(arguments: &[&str]) -> String {
    let output = evenkeel_operator()
        .arg("manifests")
        .args(arguments)
        .env_remove("WATCH_NAMESPACE")
        .env_remove("RELEASE_VERSION")
        .output()
        .unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_deploy_folder_is_what_manifests_prints() {
    for name in WORKLOADS {
        let files = [("operator", vec![]), ("crds", vec!["--crds"])];
        for (file, arguments) in files {
            let saved =
                std::fs::read_to_string(checkout().join(format!("deploy/{name}/{file}.yaml"))).unwrap_or_default();
            assert!(saved == manifests(&[&["--controllers", name], &arguments[..]].concat()), "run deploy/update");
        }
    }
}

#[test]
fn everything_in_deploy_applies_and_its_pods_are_admitted_as_restricted() {
    let Some(plane) = ControlPlane::start() else { return };
    for namespace in ["openshift", "openshift-config", "openshift-cluster-samples-operator"] {
        plane.kubectl(&["create", "namespace", namespace]);
    }
    let deploy = |path: &str| checkout().join("deploy").join(path).display().to_string();
    for name in WORKLOADS {
        plane.kubectl(&["apply", "--kustomize", &deploy(name)]);
    }
    plane.kubectl(&[
        "apply",
        "--filename",
        &deploy("pulp/crds.yaml"),
        "--filename",
        &deploy("operands/crds.yaml"),
        "--filename",
        &deploy("samples/crds.yaml"),
    ]);
    plane.kubectl(&["apply", "--filename", &deploy("explore-job.yaml"), "--namespace=evenkeel-works"]);
    let workloads =
        plane.act(|stage| [kinds::DEPLOYMENT, kinds::JOB].map(|kind| stage.list(Source::all(kind))).concat());
    assert_eq!(workloads.len(), 5);
    for workload in workloads {
        let pod =
            Object::named(kinds::POD.key(workload.namespace(), workload.name()), workload["spec"]["template"].clone());
        let as_root = pod.edited(|json| json["spec"]["securityContext"]["runAsNonRoot"] = false.into());
        assert!(plane.call(&Call::Create(as_root)).unwrap_err().message.contains("restricted"));
        plane.call(&Call::Create(pod)).unwrap();
    }
}

#[test]
fn rights_are_namespaced_when_only_some_namespaces_are_watched() {
    let documents = yaml::documents(&manifests(&["--controllers", "pulp", "--watch-namespace", "a,b"])).unwrap();
    let roles = documents.iter().filter(|json| json["kind"].str().ends_with("Role"));
    assert_eq!(roles.map(|role| role["metadata"]["namespace"].str()).collect::<Vec<_>>(), ["a", "b", "evenkeel-pulp"]);
}

#[test]
fn no_right_on_every_kind_is_granted_across_the_cluster_unless_asked_for() {
    let has_wildcard = |more: &[&str]| {
        let documents =
            yaml::documents(&manifests(&[&["--controllers", &WORKLOADS.join(",")], more].concat())).unwrap();
        documents.iter().flat_map(|json| json["rules"].items()).any(|rule| rule["resources"][0] == "*")
    };
    assert_eq!((has_wildcard(&[]), has_wildcard(&["--grant", "*"])), (false, true));
}
