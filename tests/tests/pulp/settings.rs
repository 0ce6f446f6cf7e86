//! `settings.py`, judged by Python.

use std::path::Path;
use std::process::Command;

use evenkeel_tests::{check_property, program};
use proptest::prelude::*;

use super::*;

const AWKWARD: &str = "it's \"a\" \\ \\n\n\r\t\0 {x} %s $(HOME) #\"\"\" é \u{2028} 🙂 \\";
/// Runs a settings file, with stand-ins for the LDAP libraries, and prints its settings as JSON.
const EVALUATE: &str = "
import json, runpy, sys, types
for name in ('ldap', 'django_auth_ldap', 'django_auth_ldap.config'):
    sys.modules[name] = types.ModuleType(name)
sys.modules['django_auth_ldap.config'].LDAPSearch = lambda *arguments: arguments
print(json.dumps({name: value for name, value in runpy.run_path(sys.argv[1]).items() if name.isupper()}))
";

pub(crate) fn evaluate(python: &Path, secret: &Object) -> Json {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, settings_of(secret)).unwrap();
    let output =
        Command::new(python).args(["-I", "-S", "-W", "error", "-c", EVALUATE]).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn rendered(python: &Path, objects: &[Json]) -> Json {
    evaluate(python, &object(&run(objects, &[DONE]), "Secret pulp/repo-server"))
}

/// A Pulp that takes all it can from Secrets, and those Secrets with this value in every key.
fn from_secrets(storage: &str, value: &str) -> Vec<Json> {
    let mut spec = stored_in(&format!("object_storage_{storage}_secret"), storage);
    spec.merge(&json!({
        "database": {"external_db_secret": "db"}, "cache": {"external_cache_secret": "cache"},
        "sso_secret": "sso", "ldap": {"config": "ldap"}, "pulp_secret_key": "django",
    }));
    let secrets: [(&str, &[&str]); 8] = [
        ("db", &DATABASE_KEYS),
        ("cache", &CACHE_KEYS),
        ("sso", &SSO_KEYS),
        ("s3", &S3_KEYS),
        ("azure", &AZURE_KEYS),
        ("gcs", &["gcs-bucket-name"]),
        ("ldap", &["auth_ldap_bind_password"]),
        ("django", &["secret_key"]),
    ];
    secrets.iter().map(|(name, keys)| filled(name, keys, value)).chain([pulp(spec)]).collect()
}

#[track_caller]
fn assert_comes_back(python: &Path, (storage, option): (&str, &str), value: &str) {
    let settings = rendered(python, &from_secrets(storage, value));
    let database = ["HOST", "PORT", "NAME", "USER", "PASSWORD"].map(|name| &settings["DATABASES"]["default"][name]);
    let plain = ["REDIS_PASSWORD", "SOCIAL_AUTH_KEYCLOAK_SECRET", "AUTH_LDAP_BIND_PASSWORD", "SECRET_KEY"];
    let stored = &settings["STORAGES"]["default"]["OPTIONS"][option];
    for found in database.into_iter().chain(plain.map(|name| &settings[name])).chain([stored]) {
        assert_eq!(found.as_str(), Some(value));
    }
}

#[test]
fn awkward_values_come_back_unchanged() {
    let Some(python) = program("python3") else { return };
    for storage in [("s3", "secret_key"), ("azure", "account_key"), ("gcs", "bucket_name")] {
        assert_comes_back(&python, storage, AWKWARD);
    }
    let texts = prop::collection::vec(any::<char>(), 1..40).prop_map(String::from_iter);
    check_property("pulp-settings", 12, texts, |text| assert_comes_back(&python, ("s3", "secret_key"), &text));
}

#[test]
fn the_settings_are_those_of_the_contract() {
    let Some(python) = program("python3") else { return };
    let mut objects = from_secrets("s3", "x");
    objects.last_mut().unwrap()["spec"].merge(&json!({
        "enable_debugging": true, "allowed_content_checksums": ["sha256"], "hide_guarded_distributions": true,
        "ingress_type": "ingress", "ingress_class_name": "c", "ingress_host": "pulp.example", "ingress_tls_secret": "tls",
    }));
    let ldap = json!({"auth_ldap_start_tls": "true", "AUTH_LDAP_USER_SEARCH": "LDAPSearch('ou=a', 2)", "other": "x"});
    objects.insert(0, secret("ldap", ldap));
    insta::assert_snapshot!(format!("{:#}", serde_json::json!(rendered(&python, &objects))));
}

#[test]
fn custom_settings_are_python_and_replace_the_defaults() {
    let Some(python) = program("python3") else { return };
    let custom = config_map("custom", json!({"content_origin": "'http://' + 'mine'", "paths": "[\n'/tmp',\n]\n"}));
    let settings = rendered(&python, &[custom, pulp(json!({"custom_pulp_settings": "custom"}))]);
    assert_eq!((settings["CONTENT_ORIGIN"].str(), &settings["PATHS"]), ("http://mine", &json!(["/tmp"])));
    assert_eq!(settings["ANSIBLE_API_HOSTNAME"], "http://repo-web-svc.pulp.svc.cluster.local:24880");
}

/// PLP-1.
#[test]
fn unchanged_inputs_are_never_rendered_differently() {
    let mut objects = from_secrets("azure", "x");
    objects.last_mut().unwrap()["spec"]
        .merge(&json!({"redirect_to_object_storage": true, "hide_guarded_distributions": true}));
    let touch = |round: usize| patch("Secret pulp/sso", json!({"metadata": {"labels": {"round": round.to_string()}}}));
    let rounds: Vec<String> = (0..10).map(|round| format!("{}\n- restart:", touch(round))).collect();
    let writes = |steps: &[&str]| evenkeel_tests::writes(&run(&objects, steps), "pulp");
    assert_eq!(writes(&[&rounds.join("\n"), DONE]), writes(&[DONE]));
}
