//! The five generated Secrets. None is ever rewritten, and the two that guard stored data are never made twice.

use super::component::{Area, Component};
use super::halt::{Halt, Step};
use super::input::Input;
use super::literal::or;
use super::names::*;
use super::objects::{claims, database, files};
use super::plan::{Plan, Weight};
use super::site::{Site, flavour};
use crate::prelude::*;

const LETTERS_AND_DIGITS: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DJANGO_ALPHABET: &str = "abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Credential {
    Database,
    SecretKey,
    FieldKey,
    AdminPassword,
    TokenKeys,
}

use Credential::*;

impl Credential {
    /// The field that names it, the suffix of its default name, and the keys that it must have.
    fn traits(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Database => {
                ("database", "postgres-configuration", &["database", "username", "password", "port", "sslmode"])
            }
            SecretKey => ("pulp_secret_key", "secret-key", &["secret_key"]),
            FieldKey => ("db_fields_encryption_secret", "db-fields-encryption", &[FIELD_KEY]),
            AdminPassword => ("admin_password_secret", "admin-password", &["password"]),
            TokenKeys => ("container_token_secret", "container-auth", &[TOKEN_PRIVATE_KEY, TOKEN_PUBLIC_KEY]),
        }
    }

    fn field(self) -> &'static str {
        self.traits().0
    }

    fn is_named(self, site: &Site<'_>) -> bool {
        !site.pulp["spec"][self.field()].str().is_empty()
    }

    pub(crate) fn name(self, site: &Site<'_>) -> Text {
        if self.is_named(site) { site.pulp["spec"][self.field()].text() } else { site.named(self.traits().1) }
    }

    fn outlives_pulp(self) -> bool {
        matches!(self, Database | FieldKey | TokenKeys)
    }

    /// The Secret, if it exists. Only one that a user may have made costs a watch of its own.
    pub(crate) fn find<'a>(self, site: &Site<'a>) -> Step<Option<Input<'a>>> {
        let key = site.key(kinds::SECRET, self.name(site));
        let object = match site.find(&key)? {
            None if self.is_named(site) || self.sign_of_use(site)?.is_some() => site.find_any(&key)?,
            found => found,
        };
        let secret = object.map(|object| Input { field: self.field(), object });
        secret.iter().try_for_each(|secret| self.traits().2.iter().try_for_each(|key| secret.has(key)))?;
        Ok(secret)
    }

    /// What shows that stored data depends on it.
    fn sign_of_use(self, site: &Site<'_>) -> Step<Option<Key>> {
        if self == FieldKey && is_key_recorded(site.pulp) {
            return Ok(Some(site.pulp.key().clone()));
        }
        if matches!(self, Database | FieldKey) && site.manages_database() {
            for key in [site.workload_key(Component::Database), claims::database_claim(site)] {
                if site.find(&key)?.is_some() {
                    return Ok(Some(key));
                }
            }
        }
        Ok(None)
    }

    /// The live reads that are still needed to be sure that no data depends on it, as the caches may be behind.
    fn doubts(self, site: &Site<'_>, key: &Key) -> Vec<Action> {
        let mut witnesses = Vec::new();
        if self == FieldKey {
            witnesses.push(site.pulp.key().clone());
        }
        if matches!(self, Database | FieldKey) && site.manages_database() {
            let has_template = site.spec.database.postgres_storage_class.is_some();
            witnesses.push(if has_template {
                claims::database_claim(site)
            } else {
                site.workload_key(Component::Database)
            });
        }
        // Each try at creating it needs a fresh look.
        let tried_at = site.observed.attempt(key, Verb::Create).map(|attempt| attempt.at.timestamp_micros());
        let occasion = format!("{} {tried_at:?}", site.pulp.version());
        let is_unused = |reply: &Reply| match reply.object() {
            Some(pulp) if *pulp.kind() == PULP => !is_key_recorded(pulp),
            other => other.is_none(),
        };
        let reason = "a new key or password must not lock Pulp out of stored data";
        let check = |witness| confirm(site.observed, Question::Get(witness).on(&occasion), site.now, reason, is_unused);
        witnesses.into_iter().filter_map(check).collect()
    }

    fn generate(self, site: &Site<'_>, key: Key) -> Step<Action> {
        let password = || Recipe::Characters { key: "password".into(), alphabet: LETTERS_AND_DIGITS, length: 32 };
        let recipe = match self {
            Database | AdminPassword => password(),
            SecretKey => Recipe::Characters { key: "secret_key".into(), alphabet: DJANGO_ALPHABET, length: 50 },
            FieldKey => Recipe::Fernet { key: FIELD_KEY.into() },
            TokenKeys => Recipe::P256 { private: TOKEN_PRIVATE_KEY.into(), public: TOKEN_PUBLIC_KEY.into() },
        };
        let mut body = Json::object();
        if self == Database {
            body["metadata"]["annotations"][DATABASE_IMAGE] = database::image(site)?.into();
            body["data"] = files::encoded(&fields! {
                "username": flavour(site.pulp),
                "database": flavour(site.pulp),
                "host": site.service_name(Component::Database),
                "port": POSTGRES_PORT.to_string(),
                "sslmode": or(&site.spec.database.postgres_ssl_mode, "prefer"),
                "type": "managed",
            });
        }
        let place = if self.outlives_pulp() { Site::unowned } else { Site::owned };
        Ok(Action::generate(place(site, key, &site.labels, body), vec![recipe], "Pulp needs this Secret, and has none"))
    }
}

fn is_key_recorded(pulp: &Object) -> bool {
    !pulp["status"][FieldKey.field()].is_empty()
}

fn lost(site: &Site<'_>, credential: Credential, key: &Key, sign: &Key) -> Halt {
    let ask = Question::Get(key.clone()).on(site.pulp.version().to_string());
    let reason = "a Secret that stored data depends on seems to be gone";
    if let Some(doubt) = confirm(site.observed, ask, site.now, reason, |reply| *reply == Reply::Gone) {
        return Halt::Asking(vec![doubt]);
    }
    let cause = format!("is gone. {sign} shows that data depends on it, so no new one is made");
    Halt::about("SecretLost", credential.field(), key, cause, "restore the Secret from a backup")
}

/// True once all exist and the status names the field key. Nothing that stores data may start before that, or a
/// crash could leave data with no sign that it needs the key.
pub(crate) fn converge(plan: &mut Plan<'_>) -> Step<bool> {
    let site = plan.site;
    let (mut is_complete, mut doubts, mut default_names) = (true, Vec::new(), Json::object());
    let credentials = [Database, SecretKey, FieldKey, AdminPassword, TokenKeys];
    for credential in credentials.into_iter().filter(|credential| *credential != Database || site.manages_database()) {
        let key = site.key(kinds::SECRET, credential.name(site));
        let area = if credential == Database { Area::Database } else { Area::Api };
        if credential != Database && !credential.is_named(site) {
            default_names[credential.field()] = key.name.clone().into();
        }
        if let Some(secret) = credential.find(site)? {
            tend(plan, area, credential, secret)?;
            continue;
        }
        if let Some(sign) = credential.sign_of_use(site)? {
            return Err(lost(site, credential, &key, &sign));
        }
        is_complete = false;
        doubts.extend(credential.doubts(site, &key));
        plan.write(area, Some(credential.generate(site, key)?));
    }
    if !doubts.is_empty() {
        return Err(Halt::Asking(doubts));
    }
    let reason = "the spec names the Secrets in use";
    is_complete &= plan.write(Area::Api, Action::update(site.pulp, reason, |pulp| pulp["spec"].merge(&default_names)));
    if !is_key_recorded(site.pulp) {
        plan.gap(None, Weight::Write, "", "the status does not name the field key yet");
    }
    Ok(is_complete && is_key_recorded(site.pulp))
}

/// Looks after the metadata of a Secret that exists.
fn tend(plan: &mut Plan<'_>, area: Area, credential: Credential, secret: Input<'_>) -> Step<()> {
    let site = plan.site;
    if matches!(credential, SecretKey | FieldKey | TokenKeys) {
        plan.record(credential.field(), secret.object.name());
    }
    let mut image = None;
    if credential == Database {
        let asked = &site.spec.database.postgres_ssl_mode;
        if !asked.is_empty() && secret.required("sslmode")? != *asked {
            plan.notes
                .push(format!("postgres_ssl_mode counts only at install: edit sslmode in {}", secret.object.key()));
        }
        let is_ours = site.owns(secret.object)
            || (secret.object.owners().is_empty() && secret.object.label(PULP_LABEL).is_some());
        image = is_ours.then(|| database::image(site)).transpose()?;
    }
    if credential.outlives_pulp() {
        let edit = Action::update(secret.object, "it has to outlive the Pulp, as the data does", |json| {
            plan.disown(json);
            if let Some(image) = image {
                json["metadata"]["annotations"][DATABASE_IMAGE] = image.into();
            }
        });
        plan.write(area, edit);
    }
    Ok(())
}
