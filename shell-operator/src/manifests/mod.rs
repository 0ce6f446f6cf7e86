//! `evenkeel-operator manifests`.

mod deployment;
mod rbac;

use anyhow::Result;
use evenkeel_core::prelude::*;

use crate::cli::Manifests;

/// The name of everything that is installed.
const NAME: &str = "evenkeel";

pub(crate) fn render(arguments: &Manifests, offered: &[Bundle]) -> Result<String> {
    let controllers = arguments.selection.controllers(offered)?;
    let objects = if arguments.crds {
        controllers.iter().flat_map(|controller| controller.definitions()).map(|definition| definition.crd()).collect()
    } else {
        let chosen = offered
            .iter()
            .map(|bundle| bundle.name)
            .filter(|name| arguments.selection.controllers.iter().any(|it| it == name));
        let usual = || [NAME].into_iter().chain(chosen).collect::<Vec<_>>().join("-");
        let facts = Facts {
            namespace: arguments.namespace.clone().unwrap_or_else(usual).into(),
            release: arguments.release.as_str().into(),
            variables: [("WATCH_NAMESPACE".into(), arguments.watch_namespace.as_str().into())].into(),
            serves_metrics: true,
            ..Facts::default()
        };
        for problem in controllers.iter().filter_map(|controller| controller.check(&facts).err()) {
            eprintln!("note: these pods will not start as they are: {problem}");
        }
        let restricted = json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
        // A namespace that the operator shares with workloads is not ours to restrict.
        let namespace = Object::named(
            kinds::NAMESPACE.cluster_key(&*facts.namespace),
            if facts.namespace.starts_with(NAME) { restricted } else { Json::Null },
        );
        let account = Object::named(kinds::SERVICE_ACCOUNT.key(&*facts.namespace, NAME), Json::Null);
        [
            vec![namespace, account],
            rbac::roles(&controllers, &facts, arguments),
            vec![deployment::deployment(arguments, &facts.namespace)],
        ]
        .concat()
    };
    Ok(objects.iter().map(|object| format!("---\n{}", yaml::write(object))).collect())
}
