//! Defaults and immutable fields of the kinds that hold data.

use base64::prelude::{BASE64_STANDARD, Engine};
use evenkeel_core::prelude::*;

use super::{Admission, fill, freeze, freeze_all_but, respell_amounts};

/// Holds a deleted claim for as long as a pod uses it.
pub(crate) const CLAIM_PROTECTION: &str = "kubernetes.io/pvc-protection";

pub(super) fn admit_config_map(admission: &Admission<'_>, map: &mut Json) -> Result<(), ApiError> {
    let data = map.remove("data").unwrap_or_default();
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if let Some((key, _)) = data.fields().iter().find(|(key, _)| !is_key(key)) {
        return Err(ApiError::invalid(format!("data[{key}]: a key must consist of letters, digits, '-', '_' or '.'")));
    }
    map.set_or_omit("data", data);
    match admission.old {
        Some(old) if old["immutable"].is_true() => freeze(admission, map, "", &["data", "immutable"]),
        _ => Ok(()),
    }
}

pub(super) fn admit_secret(admission: &Admission<'_>, secret: &mut Json) -> Result<(), ApiError> {
    for (key, value) in secret.remove("stringData").unwrap_or_default().fields() {
        secret["data"][key.as_str()] = BASE64_STANDARD.encode(value.str()).into();
    }
    fill(secret, "type", "Opaque");
    freeze(admission, secret, "", &["type"])?;
    admit_config_map(admission, secret)
}

pub(super) fn default_claim_spec(spec: &mut Json) -> Result<(), ApiError> {
    fill(spec, "volumeMode", "Filesystem");
    respell_amounts(&mut spec["resources"])
}

pub(super) fn admit_claim(admission: &Admission<'_>, claim: &mut Json) -> Result<(), ApiError> {
    default_claim_spec(&mut claim["spec"])?;
    fill(&mut claim["status"], "phase", "Pending");
    let Some(old) = admission.old else {
        add_finalizer(claim, CLAIM_PROTECTION);
        return Ok(());
    };
    let size = |claim: &Json| Quantity::parse(&claim["spec"]["resources"]["requests"]["storage"]);
    if size(claim) < size(old) {
        return Err(ApiError::invalid("spec.resources.requests.storage: field can not be less than previous value"));
    }
    let mutable: &[&str] =
        if old["status"]["phase"] == "Bound" { &["resources", "volumeAttributesClassName"] } else { &["volumeName"] };
    freeze_all_but(admission, claim, mutable)
}
