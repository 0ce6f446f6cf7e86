//! Volumes, each together with the places where a container mounts it.

use super::*;

pub(crate) const ADMIN_PASSWORD_FILE: &str = "admin-password";
pub(super) const SCRIPTS_FOLDER: &str = "/var/lib/pulp/scripts/";
const EXECUTABLE: i32 = 0o755;

#[derive(Clone)]
pub(super) struct Mount {
    volume: Json,
    places: Vec<Json>,
}

#[derive(Clone, Copy)]
pub(crate) struct SigningService {
    /// Its script is `<kind>_script.sh` and its name `<kind>-signing-service`.
    pub(super) kind: &'static str,
    pub(super) class: &'static str,
    /// The class that earlier releases registered it with.
    pub(super) former_class: Option<&'static str>,
}

const SIGNING_SERVICES: [SigningService; 4] = [
    SigningService { kind: "collection", class: "", former_class: None },
    SigningService { kind: "container", class: "container:ManifestSigningService", former_class: None },
    SigningService { kind: "apt", class: "deb:AptReleaseSigningService", former_class: None },
    SigningService {
        kind: "rpm",
        class: "core:AsciiArmoredDetachedSigningService",
        former_class: Some("rpm:RpmPackageSigningService"),
    },
];

/// A pod's `volumes`.
pub(super) fn volumes<'a>(mounts: impl IntoIterator<Item = &'a Mount>) -> Json {
    mounts.into_iter().map(|mount| mount.volume.clone()).collect()
}

/// A container's `volumeMounts`.
pub(super) fn places<'a>(mounts: impl IntoIterator<Item = &'a Mount>) -> Json {
    mounts.into_iter().flat_map(|mount| mount.places.iter().cloned()).collect()
}

impl Mount {
    /// A claim, or an emptyDir if `claim` is empty.
    pub(super) fn folder(name: &str, claim: &str, path: &str) -> Self {
        let mut volume = fields! {"name": name, "persistentVolumeClaim": fields! {"claimName": claim}};
        if claim.is_empty() {
            volume["emptyDir"] = Json::object();
        }
        Self { volume, places: vec![fields! {"name": name, "mountPath": path}] }
    }

    /// Single files of a Secret or ConfigMap: each a key, its name in the volume, and its path in the container.
    fn files(name: &str, kind: &str, mut source: Json, files: &[[&str; 3]]) -> Self {
        source["items"] = files.iter().map(|[key, file, _]| fields! {"key": key, "path": file}).collect();
        let place =
            |[_, file, path]: &[&str; 3]| fields! {"name": name, "mountPath": path, "subPath": file, "readOnly": true};
        let mut volume = fields! {"name": name};
        volume[kind] = source;
        Self { volume, places: files.iter().map(place).collect() }
    }

    fn secret_file(name: &str, secret: &str, key: &str, path: &str) -> Self {
        Self::files(name, "secret", fields! {"secretName": secret}, &[[key, key, path]])
    }

    pub(super) fn config_file(name: &str, map: &str, key: &str, path: &str) -> Self {
        Self::files(name, "configMap", fields! {"name": map}, &[[key, key, path]])
    }

    /// Has the volume hold every key, as the Go operator's does.
    pub(super) fn with_all_keys(mut self) -> Self {
        self.volume["configMap"].remove("items");
        self
    }
}

/// What anything that runs Pulp's code needs: the settings and the field key.
pub(super) fn essentials(site: &Site<'_>) -> Vec<Mount> {
    let (server, key_path) = (site.named("server"), format!("{KEYS_FOLDER}{FIELD_KEY}"));
    vec![
        Mount::secret_file(&server, &server, SETTINGS_KEY, "/etc/pulp/settings.py"),
        Mount::secret_file(&site.named("db-fields-encryption"), &Credential::FieldKey.name(site), FIELD_KEY, &key_path),
    ]
}

pub(super) fn admin_password(site: &Site<'_>) -> Mount {
    let secret = Credential::AdminPassword.name(site);
    let name = if is_dns_label(&secret) { &secret } else { ADMIN_PASSWORD_FILE };
    let file = ["password", ADMIN_PASSWORD_FILE, "/etc/pulp/pulp-admin-password"];
    Mount::files(name, "secret", fields! {"secretName": secret}, &[file])
}

/// The claim that holds Pulp's files, unless they are in object storage.
pub(super) fn file_storage(site: &Site<'_>) -> Option<Mount> {
    let own = !site.spec.file_storage_storage_class.is_empty();
    let claim = if own { site.named("file-storage") } else { site.spec.pvc.clone() };
    (!claim.is_empty()).then(|| Mount::folder("file-storage", &claim, "/var/lib/pulp"))
}

/// What a `v1beta2` Pulp with no storage at all writes to.
pub(super) fn scratch_storage(site: &Site<'_>, component: Component) -> Vec<Mount> {
    let folders: &[&str] = if component == Component::Api { &["tmp", "assets"] } else { &["tmp"] };
    let mount = |folder| Mount::folder(&format!("{folder}-file-storage"), "", &format!("/var/lib/pulp/{folder}"));
    if site.storage_types().is_empty() { folders.iter().map(mount).collect() } else { Vec::new() }
}

pub(super) fn token_keys(site: &Site<'_>) -> Mount {
    let [private, public] = [TOKEN_PRIVATE_KEY, TOKEN_PUBLIC_KEY].map(|key| format!("{KEYS_FOLDER}{key}"));
    let files = [
        [TOKEN_PRIVATE_KEY, or(&site.spec.container_auth_private_key_name, TOKEN_PRIVATE_KEY), &private],
        [TOKEN_PUBLIC_KEY, or(&site.spec.container_auth_public_key_name, TOKEN_PUBLIC_KEY), &public],
    ];
    let source = fields! {"secretName": Credential::TokenKeys.name(site)};
    Mount::files(&site.named("container-auth-certs"), "secret", source, &files)
}

pub(super) fn worker_probe(site: &Site<'_>) -> Mount {
    let name = site.named("worker-probe");
    let mut mount = Mount::config_file(&name, &name, files::PROBE_KEY, "/usr/bin/wait_on_postgres.py");
    mount.volume["configMap"]["defaultMode"] = EXECUTABLE.into();
    mount.places[0].remove("readOnly");
    mount
}

/// The services for which the spec supplies a script.
pub(crate) fn signing_services(site: &Site<'_>) -> Step<Vec<SigningService>> {
    let scripts = site.secret("signing_scripts", &site.spec.signing_scripts)?;
    let is_supplied = |service: &SigningService| scripts.is_some_and(|scripts| scripts.has(&service.script()).is_ok());
    Ok(SIGNING_SERVICES.into_iter().filter(is_supplied).collect())
}

impl SigningService {
    fn script(&self) -> String {
        format!("{}_script.sh", self.kind)
    }
}

pub(super) fn signing_scripts(site: &Site<'_>) -> Step<Mount> {
    let services = signing_services(site)?;
    let scripts: Vec<_> =
        services.iter().map(|service| (service.script(), SCRIPTS_FOLDER.to_owned() + &service.script())).collect();
    let files: Vec<[&str; 3]> = scripts.iter().map(|(key, path)| [key.as_str(), key, path]).collect();
    let source = fields! {"secretName": site.spec.signing_scripts, "defaultMode": EXECUTABLE};
    Ok(Mount::files(&site.named("signing-scripts"), "secret", source, &files))
}

pub(super) fn signing_key(site: &Site<'_>) -> Mount {
    Mount::secret_file("gpg-keys", &site.spec.signing_secret, SIGNING_KEY, &format!("{KEYS_FOLDER}{SIGNING_KEY}"))
}

pub(super) fn scratch_keyring() -> Mount {
    Mount::folder("ephemeral-gpg", "", "/var/lib/pulp/.gnupg")
}

/// The ConfigMap of trusted authorities, and its key; an empty key stands for all.
pub(crate) fn trusted_authorities<'a>(site: &Site<'a>) -> Option<(Text, &'a str)> {
    site.spec.mount_trusted_ca.then(|| match site.spec.mount_trusted_ca_configmap_key.as_str() {
        "" => (site.named("user-ca-bundle"), "ca-bundle.crt"),
        named => named.split_once(':').map_or((named.into(), ""), |(name, key)| (name.into(), key)),
    })
}

pub(crate) fn ldap_authority_path(site: &Site<'_>) -> Step<Option<String>> {
    let Some(config) = site.secret("ldap.config", &site.spec.ldap.config)? else { return Ok(None) };
    config.keys().find(|key| key.eq_ignore_ascii_case("auth_ldap_ca_file")).map(|key| config.required(key)).transpose()
}

/// The certificate authorities that Pulp is told to trust.
pub(super) fn authorities(site: &Site<'_>) -> Step<Vec<Mount>> {
    let general = trusted_authorities(site).map(|(map, key)| {
        let items = (!key.is_empty()).then(|| [fields! {"key": key, "path": "tls-ca-bundle.pem"}]);
        let place = fields! {"name": "trusted-ca", "mountPath": "/etc/pki/ca-trust/extracted/pem", "readOnly": true};
        Mount {
            volume: fields! {"name": "trusted-ca", "configMap": fields! {"name": map, "items": items}},
            places: vec![place],
        }
    });
    let ldap =
        ldap_authority_path(site)?.map(|path| Mount::secret_file("ldap-cert", &site.spec.ldap.ca, "ca.crt", &path));
    Ok(general.into_iter().chain(ldap).collect())
}
