//! The scenarios in `tests/workloads`, at any size. Each has three steps: settled, a change, and settled again.

use std::path::{Path, PathBuf};

use evenkeel_core::prelude::*;
use evenkeel_sim::scenario::{Deed, Scenario};
use tempfile::TempDir;

/// The name of each, which is that of its controllers.
pub const WORKLOADS: [&str; 4] = ["samples", "works", "operands", "pulp"];

/// A generated scenario, and its files.
pub struct Workload {
    /// Its controllers.
    pub name: &'static str,
    /// The story.
    pub scenario: Scenario,
    folder: TempDir,
}

impl Workload {
    /// One of the [`WORKLOADS`], with this many samples, clusters, requests or installations.
    pub fn new(name: &'static str, size: usize) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let template = std::fs::read_to_string(crate::checkout().join(format!("tests/workloads/{name}.yaml")));
        let text = template.expect("a known workload").replace("$size", &size.to_string());
        if text.contains("$folder") {
            [1, 2]
                .into_iter()
                .for_each(|major| write_content(&folder.path().join(format!("{major}.0.0")), major, size));
        }
        let text = text.replace("$folder", &folder.path().to_string_lossy());
        std::fs::write(folder.path().join("scenario.yaml"), &text).expect("the folder can be written");
        Self { name, scenario: crate::scenario(&text), folder }
    }

    /// A file in its folder, which holds `scenario.yaml`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The folder with the sample content of a release.
    pub fn content(&self, release: &str) -> String {
        Some(self.file(release)).filter(|folder| folder.exists()).unwrap_or_else(|| self.file("")).display().to_string()
    }

    /// The operator's environment as this release.
    pub fn variables<'a>(&'a self, release: &'a str) -> Vec<(&'a str, &'a str)> {
        let own = self.scenario.facts.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        own.chain([("RELEASE_VERSION", release)]).collect()
    }

    /// The release that the change restarts the operator as, if that is what it does.
    pub fn next_release(&self) -> Option<&str> {
        if let Deed::Restart(restart) = &self.scenario.steps[1].deed { restart.release.as_deref() } else { None }
    }
}

/// Half streams and half templates, each about as large as OpenShift's own: 11 kB.
fn write_content(root: &Path, major: usize, size: usize) {
    let prose = |about: String| format!("{about} builds and runs applications on a supported base image. ").repeat(4);
    for number in 0..size {
        let name = format!("sample-{number}");
        let tag = |minor: usize| {
            let version = format!("{}", minor + 3 * major);
            json!({
                "name": version,
                "annotations": {
                    "description": prose(format!("{name} {version}")), "iconClass": "icon-sample", "tags": "builder",
                    "openshift.io/display-name": name, "supports": name, "version": version,
                },
                "from": {"kind": "DockerImage", "name": format!("registry.redhat.io/demo/{name}:{version}")},
                "referencePolicy": {"type": "Local"},
            })
        };
        let parameter =
            |at| json!({"name": format!("P{at}"), "description": prose(name.clone()), "value": major.to_string()});
        let variable = |at| json!({"name": format!("P{at}"), "valueFrom": {"secretKeyRef": {"name": name, "key": at}}});
        let pod = json!({"kind": "Pod", "spec": {"containers": [{"env": (0..12).map(variable).collect::<Json>()}]}});
        let (folder, mut sample) = match number % 2 {
            0 => ("imagestreams", json!({"kind": "ImageStream", "spec": {"tags": (0..8).map(tag).collect::<Json>()}})),
            _ => (
                "templates",
                json!({"kind": "Template", "parameters": (0..15).map(parameter).collect::<Json>(), "objects": vec![pod; 3]}),
            ),
        };
        sample["metadata"]["name"] = name.as_str().into();
        sample["apiVersion"] = ["image.openshift.io/v1", "template.openshift.io/v1"][number % 2].into();
        let folder = root.join("x86_64").join(&name).join(folder);
        let text = serde_json::to_string_pretty(&sample).expect("JSON");
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::fs::write(folder.join("sample.json"), text))
            .expect("the folder can be written");
    }
}
