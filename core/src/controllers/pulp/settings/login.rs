//! Settings for logging in through Keycloak or LDAP.

use super::{Script, setting_name};
use crate::controllers::pulp::halt::Step;
use crate::controllers::pulp::site::Site;

/// In order, each with whether it is required.
const KEYCLOAK_KEYS: [(&str, bool); 11] = [
    ("keycloak_admin_role", false),
    ("keycloak_group_token_claim", false),
    ("keycloak_host", true),
    ("keycloak_host_loopback", false),
    ("keycloak_port", true),
    ("keycloak_protocol", true),
    ("keycloak_realm", true),
    ("keycloak_role_token_claim", false),
    ("social_auth_keycloak_key", true),
    ("social_auth_keycloak_public_key", true),
    ("social_auth_keycloak_secret", true),
];
const LDAP_EXPRESSIONS: [&str; 6] =
    ["CACHE_TIMEOUT", "GROUP_SEARCH", "USER_SEARCH", "GROUP_TYPE", "GLOBAL_OPTIONS", "CONNECTION_OPTIONS"];
const LDAP_SWITCHES: [&str; 4] = ["MIRROR_GROUPS", "ALWAYS_UPDATE_USER", "FIND_GROUP_PERMS", "START_TLS"];

pub(super) fn add_single_sign_on(site: &Site<'_>, script: &mut Script<'_>) -> Step<()> {
    let Some(secret) = site.secret("sso_secret", &site.spec.sso_secret)? else { return Ok(()) };
    for (key, is_required) in KEYCLOAK_KEYS {
        if is_required || secret.has(key).is_ok() {
            script.set(&key.to_ascii_uppercase(), secret.required(key)?);
        }
    }
    Ok(())
}

pub(super) fn add_ldap(site: &Site<'_>, script: &mut Script<'_>) -> Step<()> {
    let Some(secret) = site.secret("ldap.config", &site.spec.ldap.config)? else { return Ok(()) };
    script.text += "import ldap\nfrom django_auth_ldap.config import *\n";
    let backends = vec![
        "django_auth_ldap.backend.LDAPBackend",
        "django.contrib.auth.backends.ModelBackend",
        "pulpcore.backends.ObjectRolePermissionBackend",
    ];
    script.set("AUTHENTICATION_BACKENDS", backends);
    for key in secret.keys().filter(|key| key.to_ascii_lowercase().starts_with("auth_ldap_")) {
        let (name, value) = (setting_name(secret, key)?, secret.required(key)?);
        let is_one_of = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        if is_one_of(&LDAP_EXPRESSIONS) {
            script.code_from(secret, key)?;
        } else if is_one_of(&LDAP_SWITCHES) {
            script.set(&name, secret.truth(key, &value)?);
        } else {
            script.set(&name, value);
        }
    }
    Ok(())
}
