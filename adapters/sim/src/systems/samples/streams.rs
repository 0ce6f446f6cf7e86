//! What OpenShift's API server does to any ImageStream that is written.

use evenkeel_core::controllers::samples::names::image_policy_key;
use evenkeel_core::prelude::*;

use crate::api::Admission;

pub(super) const CHECKED_ANNOTATION: &str = "openshift.io/image.dockerRepositoryCheck";

pub(super) fn admit(admission: &Admission<'_>, stream: &mut Json) -> Result<(), ApiError> {
    let mut tags = (*stream)["spec"]["tags"].items().to_vec();
    if let (Part::Status, Some(old)) = (admission.part, admission.old) {
        let new = Object::named(old.key().clone(), stream.clone());
        // An import moves the spec's tags to the generation that it recorded in the status.
        for tag in &mut tags {
            let imported = imported_generation(&new, (*tag)["name"].str());
            if imported > generation(tag) {
                tag["generation"] = imported.into();
            }
        }
        stream["metadata"]["annotations"][CHECKED_ANNOTATION] = timestamp(admission.now);
    } else {
        tags.reverse();
        tags.sort_by(|a, b| a["name"].str().cmp(b["name"].str()));
        tags.dedup_by(|a, b| (*a)["name"] == (*b)["name"]);
        tags.iter_mut().try_for_each(|tag| admit_tag(admission, tag))?;
    }
    stream["spec"].set_or_omit("tags", tags);
    Ok(())
}

fn admit_tag(admission: &Admission<'_>, tag: &mut Json) -> Result<(), ApiError> {
    for (policy, field, default) in [("referencePolicy", "type", "Source"), ("importPolicy", "importMode", "Legacy")] {
        if (*tag)[policy][field].is_empty() {
            tag[policy][field] = default.into();
        }
    }
    let stored_tags = admission.old.map(|old| &old["spec"]["tags"]);
    let is_same = |stored: &&Json| {
        ["name", "namespace"].iter().all(|field| stored["from"][*field] == (*tag)["from"][*field])
            && stored["reference"].is_true() == (*tag)["reference"].is_true()
            && stored["importPolicy"]["importMode"] == (*tag)["importPolicy"]["importMode"]
            && (*tag)["generation"].as_i64() != Some(0)
    };
    let kept = admission.old.and_then(|old| tag_of(old, (*tag)["name"].str())).filter(is_same).map(generation);
    tag["generation"] = kept.unwrap_or_else(|| admission.old.map_or(0, Object::generation) + 1).into();

    let reference = (*tag)["from"]["name"].str();
    let is_known = || {
        stored_tags
            .into_iter()
            .flat_map(Json::items)
            .any(|stored| repository(stored["from"]["name"].str()) == repository(reference))
    };
    let policy = admission.server.get(&image_policy_key());
    let allowed = policy.map_or_default(|policy| policy["spec"]["allowedRegistriesForImport"].items());
    let host = registry_of(reference);
    let is_allowed = |entry: &Json| match entry["domainName"].str().strip_prefix('*') {
        Some(suffix) => host.ends_with(suffix),
        None => entry["domainName"] == host,
    };
    if (*tag)["from"]["kind"] == "DockerImage" && !allowed.is_empty() && !allowed.iter().any(is_allowed) && !is_known()
    {
        return Err(ApiError::invalid(format!(
            "spec.tags[{}].from.name: registry {host:?} not allowed",
            (*tag)["name"].str()
        )));
    }
    Ok(())
}

pub(super) fn generation(entry: &Json) -> i64 {
    entry["generation"].as_i64().unwrap_or_default()
}

pub(super) fn tag_of<'a>(stream: &'a Object, name: &str) -> Option<&'a Json> {
    stream.find_in(["spec", "tags"], "name", name)
}

pub(super) fn status_of<'a>(stream: &'a Object, tag: &str) -> Option<&'a Json> {
    stream.find_in(["status", "tags"], "tag", tag)
}

/// The generation at which a tag was last imported, or failed to be.
pub(super) fn imported_generation(stream: &Object, tag: &str) -> i64 {
    status_of(stream, tag).map_or(0, |status| generation(&status["items"][0]).max(generation(&status["conditions"][0])))
}

pub(super) fn registry_of(reference: &str) -> &str {
    reference.split_once('/').map(|(host, _)| host).filter(|host| host.contains(['.', ':'])).unwrap_or("docker.io")
}

fn repository(reference: &str) -> &str {
    let untagged = reference.split('@').next().unwrap_or_default();
    untagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(untagged, |(repository, _)| repository)
}
