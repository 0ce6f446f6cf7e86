//! What a spec must satisfy before anything is touched. Inputs to `settings.py` are checked as they are rendered.

use super::component::Component;
use super::halt::{Halt, Step, require};
use super::literal::or;
use super::names::*;
use super::objects::{exposure, mounts, nginx};
use super::openpgp;
use super::plan::Plan;
use super::site::{Mode, Site};
use crate::prelude::*;

/// The longest suffix that has to fit in a 63-character name is `-otel-collector-config`.
const LONGEST_NAME: usize = 41;
const WEAK_CHECKSUMS: [&str; 2] = ["md5", "sha1"];
const SOUND_CHECKSUMS: [&str; 4] = ["sha224", "sha256", "sha384", "sha512"];

pub(super) fn check(plan: &mut Plan<'_>) -> Step<()> {
    let site = plan.site;
    check_name(site)?;
    check_exposure(plan)?;
    check_storage(site)?;
    check_amounts("", &site.pulp["spec"])?;
    check_checksums(plan)?;
    check_mounts(site)?;
    let image = &site.spec.migration_job.container.image;
    let cause = "must be unset or the image that Pulp runs, since only that image holds its migrations";
    require(image.is_empty() || *image == site.image, "migration_job.container.image", cause)
}

fn check_name(site: &Site<'_>) -> Step<()> {
    // A CronJob's name is shorter than others.
    let longest = LONGEST_NAME - usize::from(site.spec.deploy_ee_defaults);
    if is_dns_label(site.name) && site.name.len() <= longest && site.name.starts_with(char::is_alphabetic) {
        return Ok(());
    }
    let message = format!(
        "metadata.name: must start with a letter, hold no dot and have at most {longest} characters, \
         since the names of Services and volumes are made from it"
    );
    Err(Halt::refused("InvalidSpec", message, None, "create the Pulp under another name"))
}

fn check_exposure(plan: &mut Plan<'_>) -> Step<()> {
    let Site { spec, mode, is_openshift, .. } = *plan.site;
    let runs_web = mode != Mode::Route && !spec.is_nginx_ingress && plan.site.replicas(Component::Web) > 0;
    if runs_web && or(&spec.image_version, "stable") != or(&spec.image_web_version, "stable") {
        let cause = "must equal image_version, unless inhibit_version_constraint is set";
        require(spec.inhibit_version_constraint, "image_web_version", cause)?;
        plan.notes.push("image_web_version differs from image_version".into());
    }
    for (field, value) in [("ingress_class_name", &spec.ingress_class_name), ("ingress_host", &spec.ingress_host)] {
        require(mode != Mode::Ingress || !value.is_empty(), field, "is required when ingress_type is ingress")?;
    }
    require(mode != Mode::Route || is_openshift, "ingress_type", "route needs OpenShift, and this cluster is not one")?;
    let passes_through = spec.web.tls_termination_mechanism.eq_ignore_ascii_case("passthrough");
    let cause = "passthrough is not supported, as no field supplies its certificate: use edge";
    require(!(passes_through && exposure::uses_web(plan.site)), "web.tls_termination_mechanism", cause)?;
    nginx::Limits::of(spec).check()
}

fn check_storage(site: &Site<'_>) -> Step<()> {
    let (spec, database) = (site.spec, &site.spec.database);
    let choices = site.storage_types().len();
    let cause = "exactly one of this, pvc, object_storage_azure_secret, object_storage_gcs_secret and \
                 object_storage_s3_secret must be set";
    require(choices == 1 || (choices == 0 && site.is_beta), "file_storage_storage_class", cause)?;
    for (field, value) in
        [("file_storage_size", &spec.file_storage_size), ("file_storage_access_mode", &spec.file_storage_access_mode)]
    {
        let cause = "must be set if and only if file_storage_storage_class is";
        require(value.is_empty() == spec.file_storage_storage_class.is_empty(), field, cause)?;
    }
    let choices = usize::from(!database.pvc.is_empty()) + usize::from(database.postgres_storage_class.is_some());
    let may_omit = site.is_beta || !site.manages_database();
    let cause = "exactly one of this and database.pvc must be set, unless the database is external";
    require(choices == 1 || (choices == 0 && may_omit), "database.postgres_storage_class", cause)?;
    let cause = "cannot be set together with cache.redis_storage_class";
    require(spec.cache.pvc.is_empty() || spec.cache.redis_storage_class.is_empty(), "cache.pvc", cause)?;
    if site.manages_database() {
        let cause = "must be 5432 for the managed database";
        require([0, POSTGRES_PORT].contains(&database.postgres_port), "database.postgres_port", cause)?;
        let path = &database.postgres_data_path;
        let is_nested = path.starts_with('/') && path.trim_matches('/').contains('/');
        require(path.is_empty() || is_nested, "database.postgres_data_path", "must be absolute, like /data/pgdata")?;
    }
    Ok(())
}

/// Checks every quantity below a part of the spec.
fn check_amounts(path: &str, part: &Json) -> Step<()> {
    let check = |field: &dyn Fn() -> String, amount: &Json| match Quantity::parse(amount) {
        None if !amount.is_empty() => Err(Halt::invalid(&field(), "must be a quantity, like 500m or 2Gi")),
        _ => Ok(()),
    };
    for (name, value) in part.fields() {
        match name.as_str() {
            "file_storage_size" | "postgres_storage_requirements" => check(&|| format!("{path}{name}"), value)?,
            "limits" | "requests" if path.ends_with("resource_requirements.") => {
                let mut amounts = value.fields().iter();
                amounts.try_for_each(|(resource, amount)| check(&|| format!("{path}{name}.{resource}"), amount))?;
            }
            _ if value.is_object() => check_amounts(&format!("{path}{name}."), value)?,
            _ => {}
        }
    }
    Ok(())
}

fn check_checksums(plan: &mut Plan<'_>) -> Step<()> {
    let (field, listed) = ("allowed_content_checksums", &plan.site.spec.allowed_content_checksums);
    require(listed.is_empty() || listed.iter().any(|name| name == "sha256"), field, "must include sha256")?;
    for name in listed.iter().filter(|name| !SOUND_CHECKSUMS.contains(&name.as_str())) {
        let cause = "may hold only md5, sha1, sha224, sha256, sha384 and sha512";
        require(WEAK_CHECKSUMS.contains(&name.as_str()), field, cause)?;
        plan.notes.push(format!("{field} holds {name}, which is weak"));
    }
    Ok(())
}

fn check_mounts(site: &Site<'_>) -> Step<()> {
    let spec = site.spec;
    let cause = "must be set if and only if signing_scripts is";
    require(spec.signing_secret.is_empty() == spec.signing_scripts.is_empty(), "signing_secret", cause)?;
    if let Some(scripts) = site.secret("signing_scripts", &spec.signing_scripts)?
        && mounts::signing_services(site)?.is_empty()
    {
        return Err(scripts.lacks("collection_script.sh, container_script.sh, apt_script.sh or rpm_script.sh"));
    }
    if let Some(authority) = site.secret("ldap.ca", &spec.ldap.ca)? {
        authority.has("ca.crt")?;
    }
    let cause = "must be set if and only if the Secret in ldap.config has the key auth_ldap_ca_file";
    let is_paired = mounts::ldap_authority_path(site)?.is_none() == spec.ldap.ca.is_empty();
    require(spec.ldap.config.is_empty() || is_paired, "ldap.ca", cause)?;
    let field = "mount_trusted_ca_configmap_key";
    match mounts::trusted_authorities(site) {
        Some(_) if spec.mount_trusted_ca_configmap_key.is_empty() => {
            require(site.is_openshift, field, "is required with mount_trusted_ca, except on OpenShift")
        }
        Some((name, key)) => {
            let bundle = site.input(kinds::CONFIG_MAP, field, &name)?;
            let bundle = bundle.ok_or_else(|| Halt::invalid(field, "must be like NAME or NAME:KEY"))?;
            if key.is_empty() { Ok(()) } else { bundle.has(key) }
        }
        None => Ok(()),
    }
}

/// The fingerprint of the signing key, if there is one.
pub(super) fn signing_fingerprint(site: &Site<'_>) -> Step<Option<String>> {
    let Some(secret) = site.secret("signing_secret", &site.spec.signing_secret)? else { return Ok(None) };
    let fingerprint = openpgp::fingerprint(&secret.required(SIGNING_KEY)?);
    let fingerprint = if is_redacted(secret.object) { fingerprint_in_use(site)? } else { fingerprint };
    fingerprint.map(Some).ok_or_else(|| secret.unusable(SIGNING_KEY, "is not an armoured version 4 OpenPGP key"))
}

/// A dump has no key to read it from.
fn fingerprint_in_use(site: &Site<'_>) -> Step<Option<String>> {
    let api = site.find(&site.workload_key(Component::Api))?;
    let variables = api.map(|api| &api["spec"]["template"]["spec"]["containers"][0]["env"]);
    Ok(variables.and_then(|variables| variables.find("name", FINGERPRINT_VARIABLE)).map(|it| it["value"].str().into()))
}
