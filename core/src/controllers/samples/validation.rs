//! Whether a Managed spec may be acted on.

use super::names::*;
use super::policy;
use super::shipped::{ARCHITECTURES, content_folder};
use super::views::ConfigView;
use crate::prelude::*;

/// Whether the samples have been installed, even if an error now stands in the way of telling.
pub(crate) fn is_installed(config: &Object) -> bool {
    match config.condition(SAMPLES_EXIST).map(|condition| condition["status"].str()) {
        Some("Unknown") => !config["status"]["architectures"].is_empty(),
        status => status == Some("True"),
    }
}

/// The first thing wrong with the spec.
pub(super) fn problem(
    observed: &Observed<'_>,
    config: &Object,
    view: &ConfigView,
) -> Result<Option<String>, Unavailable> {
    let (wanted, applied) = (view.spec.architectures_on(observed.facts()), &view.status.architectures);
    if let Some(unknown) = wanted.iter().find(|architecture| content_folder(architecture).is_none()) {
        let supported = ARCHITECTURES.map(|(name, _)| name).join(",");
        return Ok(Some(format!("architecture {unknown} unsupported; only support {supported}")));
    }
    if !applied.is_empty() && *applied != wanted {
        return Ok(Some(format!("cannot change architectures from {} to {}", applied.join(" "), wanted.join(" "))));
    }
    if !is_installed(config) {
        return Ok(None);
    }
    let registry = &view.spec.samples_registry;
    let refusal = || {
        format!(
            "global openshift image configuration prevents the creation of imagestreams using the registry {registry}"
        )
    };
    match observed.only(&image_policy_key()) {
        Ok(policy) => Ok((!policy::allows(policy, registry)).then(refusal)),
        // The last verdict holds while the policy cannot be read, but only for the registry that it was about.
        Err(unavailable) if unavailable.failure.is_some() && *registry == view.status.samples_registry => {
            let last = config.condition(CONFIGURATION_VALID).map(|condition| condition["message"].str());
            Ok(Some(refusal()).filter(|refusal| last == Some(refusal)))
        }
        Err(unavailable) => Err(unavailable),
    }
}
