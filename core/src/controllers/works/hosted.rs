//! A live cluster in hosted mode, whose klusterlet runs on another managed cluster.

use super::apply::{self, OnDelete};
use super::cluster::{Cluster, Phase, operator_notice};
use super::compare::same_spec;
use super::finalizer;
use super::names::*;
use super::sources::{auto_import_secrets, clusters, hosted_works};
use super::views::{ImportSecret, wait_for_secret, wait_for_valid_secret};
use crate::prelude::*;

const FEEDBACK_FIELDS: [&str; 5] = ["reason", "status", "message", "lastTransitionTime", "observedGeneration"];

/// How far the import has come, as the condition puts it.
type Progress = (Phase, String);

pub(super) fn decide(cluster: Cluster<'_>) -> Decision {
    let mut actions = Vec::new();
    let (phase, message) = advance(cluster, &mut actions)?;
    if let Some(first) = cluster.report_if_new() {
        actions.push(first);
    } else if let Some(report) = cluster.report(phase, &message) {
        let saved =
            auto_import_secret(cluster).ok().flatten().filter(|secret| phase == Phase::Imported && is_kept(secret));
        let notice =
            |secret: &Object| operator_notice(cluster.observed, "AutoImportSecretSaved", secret.key(), "is kept");
        actions.push(report.noting(saved.into_iter().flat_map(notice)));
    }
    Ok(actions)
}

fn advance(cluster: Cluster<'_>, actions: &mut Vec<Action>) -> Result<Progress, Unavailable> {
    let (name, observed) = (cluster.name(), cluster.observed);
    let named = cluster.object.annotation(HOST_ANNOTATION).unwrap_or_default();
    let blocked = |key: Key, reason: String| {
        Action::wait_for(key, reason).advising(format!("set {HOST_ANNOTATION} to the name of a live managed cluster"))
    };
    let (wait, phase, message) = match observed.read(&clusters())?.get_ignoring_status("", named) {
        Some(host) if host.is_terminating() => (
            blocked(host.key().clone(), "the hosting cluster is being deleted".into()),
            Phase::Failed,
            format!("The hosting cluster {named} is being deleted"),
        ),
        Some(host) => return install(cluster, host, actions),
        None if named.is_empty() => (
            blocked(cluster.object.key().clone(), "it is in hosted mode, and names no hosting cluster".into()),
            Phase::WaitForImporting,
            "Waiting for the user to specify the hosting cluster".into(),
        ),
        None => (
            blocked(
                CLUSTER.cluster_key(named),
                format!("{name} names {named:?} as its host, which is no managed cluster"),
            ),
            Phase::Importing,
            "Hosting cluster is not a managed cluster of the hub".into(),
        ),
    };
    actions.push(wait);
    Ok((phase, message))
}

/// Installs the klusterlet on the host.
fn install(cluster: Cluster<'_>, host: &Object, actions: &mut Vec<Action>) -> Result<Progress, Unavailable> {
    let (name, observed) = (cluster.name(), cluster.observed);
    let secret = ImportSecret::of(observed, name)?;
    let wanted = secret.map(|secret| secret.import.as_ref().map(|import| klusterlet_work(cluster, host, import)));
    let first_wanted = wanted.as_ref().and_then(|wanted| wanted.as_ref().ok());
    actions.extend(finalizer::maintain(cluster, !cluster.hosted_works()?.is_empty(), first_wanted));
    let wanted = match wanted {
        Some(Ok(wanted)) => wanted,
        Some(Err(cause)) => {
            actions.push(wait_for_valid_secret(name, cause));
            return Ok((Phase::Failed, format!("Import secret is invalid, error: {cause}")));
        }
        None => {
            actions.push(wait_for_secret(name));
            return Ok((Phase::Importing, "Wait for import secret to be created".into()));
        }
    };
    let whole = observed.read(&hosted_works())?;
    if cluster.object.has_finalizer(FINALIZER) {
        actions.extend(apply::apply(cluster, whole, &wanted)?);
    }
    match whole.get(host.name(), wanted.name()) {
        Some(work) if apply::is_available(Some(work)) => connect(cluster, host, work, actions),
        _ => {
            actions.push(apply::wait_until_available(wanted.key().clone()));
            Ok((Phase::Importing, "Wait for importing resources to be available on the hosting cluster".into()))
        }
    }
}

/// Hands the installed klusterlet the kubeconfig of the cluster that it manages.
fn connect(
    cluster: Cluster<'_>,
    host: &Object,
    work: &Object,
    actions: &mut Vec<Action>,
) -> Result<Progress, Unavailable> {
    let secret = auto_import_secret(cluster)?;
    let is_ready = is_ready(work, cluster.name());
    if let Some(secret) = secret {
        let kubeconfig = &secret["data"]["kubeconfig"];
        if kubeconfig.is_empty() {
            let wait = Action::wait_for(secret.key().clone(), "it has no key kubeconfig, which hosted mode needs");
            actions.push(wait.advising("put the managed cluster's kubeconfig under that key"));
            let message = "Build external managed kubeconfig manifest work failed, error: import secret invalid, the \
                field kubeconfig must exist in the secret for hosted mode";
            return Ok((Phase::Importing, message.into()));
        }
        if cluster.object.has_finalizer(FINALIZER) {
            let wanted = kubeconfig_work(cluster, host, kubeconfig);
            let is_spent = is_ready && cluster.object.condition_is_true(IMPORT_SUCCEEDED) && !is_kept(secret);
            let step = apply::apply(cluster, cluster.observed.read(&hosted_works())?, &wanted)?;
            actions.extend(step.or_else(|| is_spent.then(|| discard(cluster, secret, &wanted))?));
        }
    }
    if is_ready {
        return Ok((Phase::Imported, "Import succeeded".into()));
    }
    let advice = match secret {
        Some(_) => format!("check that the kubeconfig in {AUTO_IMPORT_SECRET} works from the hosting cluster"),
        None => format!("create Secret {}/{AUTO_IMPORT_SECRET} with the key kubeconfig", cluster.name()),
    };
    actions.push(Action::wait_for(work.key().clone(), "its Klusterlet does not report ReadyToApply").advising(advice));
    Ok((Phase::Importing, "Wait for the user to provide the external managed kubeconfig".into()))
}

/// The secret may be the user's only copy, so the work that holds it is looked at past the cache.
fn discard(cluster: Cluster<'_>, secret: &Object, holder: &Object) -> Option<Action> {
    let delete =
        Action::delete(secret, Propagation::Background, "the import has succeeded, and a work holds its content")?;
    let ask = Question::Get(holder.key().clone()).on(secret.version().to_string());
    let holds = |work: &Object| !work.is_terminating() && same_spec(&work["spec"], &holder["spec"]);
    let reason = "confirm that the work holds the kubeconfig";
    let check = confirm(cluster.observed, ask, cluster.now, reason, |reply| reply.object().is_some_and(holds));
    check.or_else(|| {
        Some(delete.noting(operator_notice(cluster.observed, "AutoImportSecretDeleted", secret.key(), "was deleted")))
    })
}

fn auto_import_secret(cluster: Cluster<'_>) -> Result<Option<&Object>, Unavailable> {
    Ok(cluster.observed.read(&auto_import_secrets())?.get(cluster.name(), AUTO_IMPORT_SECRET))
}

fn is_kept(secret: &Object) -> bool {
    secret.annotation(KEEP_SECRET_ANNOTATION).is_some()
}

fn is_ready(work: &Object, cluster: &str) -> bool {
    let is_klusterlet = |meta: &Json| {
        meta["group"] == KLUSTERLET.group()
            && (meta["kind"] == KLUSTERLET.name() || meta["resource"].str() == KLUSTERLET.plural())
            && meta["name"].str() == hosted_klusterlet_name(cluster)
    };
    let statuses = work["status"]["resourceStatus"]["manifests"].items().iter();
    statuses
        .filter(|status| is_klusterlet(&status["resourceMeta"]))
        .filter_map(|status| status["statusFeedback"]["values"].find("name", READY_FEEDBACK))
        .any(|value| value["fieldValue"]["string"].str().eq_ignore_ascii_case("True"))
}

fn klusterlet_work(cluster: Cluster<'_>, host: &Object, import: &Json) -> Object {
    let manifests = import.items().iter().filter(|manifest| manifest["kind"] != "Namespace").cloned().collect();
    let paths = FEEDBACK_FIELDS.map(|field| {
        let path = format!(r#".status.conditions[?(@.type=="ReadyToApply")].{field}"#);
        json!({"name": format!("ReadyToApply-{field}"), "path": path})
    });
    let configs = json!([{
        "resourceIdentifier": apply::identifier(&KLUSTERLET.cluster_key(hosted_klusterlet_name(cluster.name()))),
        "feedbackRules": [{"type": "JSONPaths", "jsonPaths": paths}],
    }]);
    let key = hosted_klusterlet_key(cluster.name(), host.name());
    apply::render(cluster, key, manifests, OnDelete::Uninstall(Some("Foreground")), configs)
}

/// Orphaned, because the klusterlet operator needs the Secret in order to uninstall.
fn kubeconfig_work(cluster: Cluster<'_>, host: &Object, kubeconfig: &Json) -> Object {
    let mut secret = json!({
        "apiVersion": "v1", "kind": "Secret", "type": "Opaque",
        "metadata": {"namespace": hosted_klusterlet_name(cluster.name()), "name": "external-managed-kubeconfig"},
        "data": {"kubeconfig": kubeconfig},
    });
    if host.label("local-cluster") == Some("true") {
        secret["metadata"]["labels"][BACKUP_LABEL] = "import-controller".into();
    }
    let key = hosted_kubeconfig_key(cluster.name(), host.name());
    apply::render(cluster, key, vec![secret].into(), OnDelete::Orphan, Json::Null)
}
