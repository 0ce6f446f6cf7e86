//! The import secret, parsed once per version.

use base64::prelude::*;
use serde::Deserialize;

use super::names::import_secret_key;
use super::sources::import_secrets;
use crate::prelude::*;

/// A list of manifests, or what is wrong with their text. The cause quotes none of it.
pub(super) type Manifests = Result<Json, String>;

#[derive(Deserialize)]
#[serde(from = "Json")]
pub(super) struct ImportSecret {
    pub(super) import: Manifests,
    crds: Manifests,
    old_crds: Option<Manifests>,
}

impl From<Json> for ImportSecret {
    fn from(secret: Json) -> Self {
        let data = &secret["data"];
        let required =
            |import: Json| if import.is_empty() { Err("the import.yaml is required".into()) } else { Ok(import) };
        Self {
            import: manifests(data, "import.yaml").and_then(required),
            crds: manifests(data, "crds.yaml"),
            old_crds: data.get("crdsv1beta1.yaml").map(|_| manifests(data, "crdsv1beta1.yaml")),
        }
    }
}

impl ImportSecret {
    pub(super) fn of<'a>(observed: &'a Observed<'_>, cluster: &str) -> Result<Option<&'a Self>, Unavailable> {
        let secret = observed.read(&import_secrets())?.get(cluster, &import_secret_key(cluster).name);
        Ok(secret.and_then(|secret| secret.view().ok()))
    }

    /// The CRDs in the form that a cluster's Kubernetes takes.
    pub(super) fn crds_for(&self, cluster: &Object) -> &Manifests {
        let version = cluster["status"]["version"]["kubernetes"].str();
        self.old_crds.as_ref().filter(|_| !version.is_empty() && !is_above_1_16(version)).unwrap_or(&self.crds)
    }
}

pub(super) fn wait_for_valid_secret(cluster: &str, cause: &str) -> Action {
    Action::wait_for(import_secret_key(cluster), format!("the import secret is invalid: {cause}"))
        .advising("correct the secret, or have it rendered again; until then the cluster's works stay as they are")
}

pub(super) fn wait_for_secret(cluster: &str) -> Action {
    Action::wait_for(import_secret_key(cluster), "there is no import secret to build the klusterlet works from")
        .advising(format!("have it rendered, with the label {}", super::names::IMPORT_SECRET_LABEL))
}

fn manifests(data: &Json, key: &str) -> Manifests {
    let bytes = BASE64_STANDARD.decode(data[key].str()).map_err(|_| format!("the {key} is not base64"))?;
    let text = String::from_utf8(bytes).map_err(|_| format!("the {key} is not UTF-8"))?;
    // The parser's own words can name an anchor or a tag, and so a part of the secret.
    let documents = yaml::documents(&text).map_err(|error| format!("the {key} is not YAML at line {}", error.line))?;
    for (document, number) in documents.iter().zip(1..) {
        if !document.is_object() {
            return Err(format!("document {number} of the {key} is not an object"));
        }
        if let Some(field) = ["apiVersion", "kind"].into_iter().find(|field| document[*field].str().is_empty()) {
            return Err(format!("document {number} of the {key} has no {field}"));
        }
    }
    Ok(documents.into())
}

/// Reads versions such as `v1.16.2+k3s1`. One that cannot be read is not above.
fn is_above_1_16(version: &str) -> bool {
    let version = version.trim_start();
    let digits = version.trim_prefix('v').split(|c: char| !c.is_ascii_digit() && c != '.').next();
    let parts: Vec<u64> = digits.unwrap_or_default().split('.').map_while(|part| part.parse().ok()).collect();
    matches!(parts[..], [major, minor, ref rest @ ..] if (major, minor, rest.iter().any(|part| *part > 0)) > (1, 16, false))
}
