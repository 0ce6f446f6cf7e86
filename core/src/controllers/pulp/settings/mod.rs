//! `settings.py`: a function of the spec and the Secrets, in a fixed order.

mod login;
mod object_storage;
mod paths;

pub(super) use paths::Paths;

use super::credentials::Credential;
use super::halt::{Halt, Step};
use super::names::*;
use super::objects::cache;
use super::python;
use super::site::{Mode, Site};
use crate::controllers::pulp::component::Component;
use crate::controllers::pulp::input::Input;
use crate::prelude::*;

/// The text so far.
struct Script<'a> {
    text: String,
    custom: Option<Input<'a>>,
}

impl Script<'_> {
    /// Assigns a piece of Python, which only the fields that are meant to hold some may supply.
    fn code(&mut self, name: &str, code: &str) {
        self.text.extend([name, " = ", code, "\n"]);
    }

    fn set(&mut self, name: &str, value: impl Into<Json>) {
        self.code(name, &python::literal(&value.into()));
    }

    fn is_custom(&self, name: &str) -> bool {
        self.custom.is_some_and(|custom| custom.keys().any(|key| key.eq_ignore_ascii_case(name)))
    }

    /// Assigns a value, unless the custom settings do.
    fn default(&mut self, name: &str, value: impl Into<Json>) {
        if !self.is_custom(name) {
            self.set(name, value);
        }
    }

    /// Assigns the Python that a key holds.
    fn code_from(&mut self, input: Input<'_>, key: &str) -> Step<()> {
        let code = input.required(key)?;
        if code.trim().is_empty() {
            return Err(input.unusable(key, "is empty, and so not a Python expression"));
        }
        self.code(&setting_name(input, key)?, code.trim());
        Ok(())
    }
}

fn setting_name(input: Input<'_>, key: &str) -> Step<String> {
    if python::is_name(key) { Ok(key.to_ascii_uppercase()) } else { Err(input.unusable(key, "is not a Python name")) }
}

fn custom_settings<'a>(site: &Site<'a>) -> Step<Option<Input<'a>>> {
    site.input(kinds::CONFIG_MAP, "custom_pulp_settings", &site.spec.custom_pulp_settings)
}

/// `None` while a Secret has yet to be generated. The user's inputs are checked either way.
pub(super) fn render(site: &Site<'_>) -> Step<Option<String>> {
    let (spec, custom) = (site.spec, custom_settings(site)?);
    let mut script = Script { text: "# Written by evenkeel from the Pulp's spec. Edits are undone.\n".into(), custom };
    if let Some(custom) = custom {
        custom.keys().try_for_each(|key| script.code_from(custom, key))?;
    }
    let (scheme, host) = site.root();
    let root = format!("{scheme}://{host}");
    add_basics(site, &mut script, &root);
    let has_database = add_database(site, &mut script)?;
    add_cache(site, &mut script)?;
    object_storage::add(site, &mut script)?;
    login::add_single_sign_on(site, &mut script)?;
    let token_root = match site.mode {
        Mode::Ingress | Mode::Route => root,
        _ => format!("http://{}", site.address(Component::Api, API_PORT)),
    };
    script.default("TOKEN_SERVER", token_root + "/token/");
    let secret_key = Credential::SecretKey.find(site)?;
    if let Some(secret) = secret_key {
        script.default("SECRET_KEY", secret.required("secret_key")?);
    }
    if !spec.allowed_content_checksums.is_empty() {
        script.default("ALLOWED_CONTENT_CHECKSUMS", spec.allowed_content_checksums.clone());
    }
    login::add_ldap(site, &mut script)?;
    let flags = [
        ("REDIRECT_TO_OBJECT_STORAGE", spec.redirect_to_object_storage),
        ("HIDE_GUARDED_DISTRIBUTIONS", spec.hide_guarded_distributions),
    ];
    flags.into_iter().filter(|(_, is_on)| *is_on).for_each(|(name, _)| script.default(name, true));
    add_inline(site, &mut script)?;
    Ok((has_database && secret_key.is_some()).then_some(script.text))
}

fn add_basics(site: &Site<'_>, script: &mut Script<'_>, root: &str) {
    script.default("ANSIBLE_API_HOSTNAME", root);
    script.default("CONTENT_ORIGIN", root);
    script.default("ANSIBLE_CERTS_DIR", KEYS_FOLDER);
    for (name, file) in [
        ("DB_ENCRYPTION_KEY", FIELD_KEY),
        ("PRIVATE_KEY_PATH", TOKEN_PRIVATE_KEY),
        ("PUBLIC_KEY_PATH", TOKEN_PUBLIC_KEY),
    ] {
        script.default(name, format!("{KEYS_FOLDER}{file}"));
    }
    script.default("STATIC_ROOT", "/var/lib/operator/static/");
    script.default("TOKEN_AUTH_DISABLED", false);
    script.default("TOKEN_SIGNATURE_ALGORITHM", "ES256");
    if site.is_beta {
        script.default("API_ROOT", paths::API_ROOT);
    }
    if site.spec.enable_debugging {
        let everything = fields! {"handlers": ["console"], "level": "DEBUG"};
        script.set("LOGGING", fields! {"dynaconf_merge": true, "loggers": fields! {"": everything}});
    }
}

fn add_database(site: &Site<'_>, script: &mut Script<'_>) -> Step<bool> {
    let external = site.secret("database.external_db_secret", &site.spec.database.external_db_secret)?;
    let (secret, host, keys) = match external {
        Some(secret) => {
            let keys =
                ["POSTGRES_PORT", "POSTGRES_DB_NAME", "POSTGRES_USERNAME", "POSTGRES_PASSWORD", "POSTGRES_SSLMODE"];
            (secret, secret.required("POSTGRES_HOST")?, keys)
        }
        None => {
            let Some(secret) = Credential::Database.find(site)? else { return Ok(false) };
            (
                secret,
                site.service_name(Component::Database).into(),
                ["port", "database", "username", "password", "sslmode"],
            )
        }
    };
    let mut database = fields! {"ENGINE": "django.db.backends.postgresql_psycopg2", "CONN_MAX_AGE": 0};
    database["HOST"] = host.into();
    for (name, key) in ["PORT", "NAME", "USER", "PASSWORD"].into_iter().zip(keys) {
        database[name] = secret.required(key)?.into();
    }
    database["OPTIONS"]["sslmode"] = secret.required(keys[4])?.into();
    script.default("DATABASES", fields! {"default": database});
    Ok(true)
}

fn add_cache(site: &Site<'_>, script: &mut Script<'_>) -> Step<()> {
    let external = site.secret("cache.external_cache_secret", &site.spec.cache.external_cache_secret)?;
    if !site.has_cache() {
        return Ok(());
    }
    script.set("CACHE_ENABLED", true);
    let managed = [cache::host(site), cache::port(site).to_string(), String::new(), String::new()];
    for (name, managed) in ["REDIS_HOST", "REDIS_PORT", "REDIS_PASSWORD", "REDIS_DB"].into_iter().zip(managed) {
        script.set(name, external.map_or(Ok(managed), |secret| secret.required(name))?);
    }
    Ok(())
}

/// `v1beta2` has its custom settings inline, where a string with brackets is Python, such as a tuple or a call.
fn add_inline(site: &Site<'_>, script: &mut Script<'_>) -> Step<()> {
    let write_string = |text: &str| match text.split_once('(') {
        Some((_, rest)) if rest.contains(')') => text.to_owned(),
        _ => python::string(text),
    };
    for (name, value) in site.spec.pulp_settings.fields() {
        if !python::is_name(name) {
            return Err(Halt::invalid("pulp_settings", format_args!("{name:?} is not a Python name")));
        }
        script.code(&name.to_ascii_uppercase(), &python::expression(value, &write_string));
    }
    Ok(())
}
