//! What users bring.

use base64::prelude::{BASE64_STANDARD, Engine};
use evenkeel_sim::api::KindRules;

use super::*;

/// Made with GnuPG, which gives it the fingerprint below.
const PUBLIC_KEY: &str = "-----BEGIN PGP PUBLIC KEY BLOCK-----

mDMEazwTvRYJKwYBBAHaRw8BAQdAcJQPNtIXItbHJEhQ3Oyfhd0kXmpsNH99/mAh
EKEwxoS0DXRAZXhhbXBsZS5jb22IkAQTFggAOBYhBG8Aeq9Ly3JrMCnbSn5NeTTe
dYZvBQJrPBO9AhsDBQsJCAcCBhUKCQgLAgQWAgMBAh4BAheAAAoJEH5NeTTedYZv
ko0BAM9Ls41YSfmGVrHgptF+o/ARCLy9zLZXZzh1E1j5lj+OAQCaTb5M5vN04knn
bb9WxLswSqXCAkjyVODovxZOsjBxAg==
=/2Pp
-----END PGP PUBLIC KEY BLOCK-----
";
pub(crate) const FINGERPRINT: &str = "6F007AAF4BCB726B3029DB4A7E4D7934DE75866F";
pub(crate) const DATABASE_KEYS: [&str; 6] = [
    "POSTGRES_HOST",
    "POSTGRES_PORT",
    "POSTGRES_DB_NAME",
    "POSTGRES_USERNAME",
    "POSTGRES_PASSWORD",
    "POSTGRES_SSLMODE",
];
pub(crate) const CACHE_KEYS: [&str; 4] = ["REDIS_HOST", "REDIS_PORT", "REDIS_PASSWORD", "REDIS_DB"];
pub(crate) const S3_KEYS: [&str; 4] = ["s3-bucket-name", "s3-region", "s3-access-key-id", "s3-secret-access-key"];
pub(crate) const AZURE_KEYS: [&str; 5] =
    ["azure-connection-string", "azure-account-name", "azure-account-key", "azure-container", "azure-container-path"];
pub(crate) const SSO_KEYS: [&str; 7] = [
    "social_auth_keycloak_key",
    "social_auth_keycloak_secret",
    "social_auth_keycloak_public_key",
    "keycloak_host",
    "keycloak_protocol",
    "keycloak_port",
    "keycloak_realm",
];

pub(crate) fn manifest(kind: Kind, name: &str, body: Json) -> Json {
    Object::named(kind.key("pulp", name), body).json().clone()
}

/// The Pulp `pulp/repo`: the least that installs, with this merged into its spec.
pub(crate) fn pulp(spec: Json) -> Json {
    let mut least = json!({
        "image_version": "3.80", "image_web_version": "3.80", "database": {"postgres_storage_class": "standard"},
        "file_storage_storage_class": "standard", "file_storage_access_mode": "ReadWriteMany", "file_storage_size": "2Gi",
    });
    least.merge(&spec);
    manifest(PULP, "repo", json!({"spec": least}))
}

/// A part of a spec that has the files kept where this field says, in place of a claim.
pub(crate) fn stored_in(field: &str, name: &str) -> Json {
    json!({"file_storage_storage_class": null, "file_storage_access_mode": null, "file_storage_size": null, field: name})
}

pub(crate) fn nginx_ingress() -> Json {
    json!({"ingress_type": "ingress", "ingress_class_name": "nginx", "ingress_host": "pulp.example", "is_nginx_ingress": true})
}

pub(crate) fn secret(name: &str, texts: Json) -> Json {
    let data: Json =
        texts.fields().iter().map(|(key, text)| (key.clone(), BASE64_STANDARD.encode(text.str()).into())).collect();
    manifest(kinds::SECRET, name, json!({"data": data}))
}

/// A Secret in which each key holds `value`.
pub(crate) fn filled(name: &str, keys: &[&str], value: &str) -> Json {
    secret(name, keys.iter().map(|key| (Text::from(*key), Json::from(value))).collect())
}

pub(crate) fn config_map(name: &str, data: Json) -> Json {
    manifest(kinds::CONFIG_MAP, name, json!({"data": data}))
}

/// The Secrets `key` and `scripts`.
pub(crate) fn signing_secrets() -> [Json; 2] {
    [filled("key", &["signing_service.gpg"], PUBLIC_KEY), filled("scripts", &["rpm_script.sh"], "#!/bin/sh")]
}

/// Makes a cluster OpenShift.
pub(crate) fn openshift() -> Json {
    KindRules::custom(Kind::new("config.openshift.io", "v1", "Proxy")).definition().json().clone()
}

pub(crate) fn settings_of(secret: &Object) -> String {
    String::from_utf8(BASE64_STANDARD.decode(secret["data"]["settings.py"].str()).unwrap()).unwrap()
}
