//! A spec that cannot work is refused in words that name the field, and nothing else is touched.

use super::*;

#[track_caller]
fn assert_refused(objects: &[Json], spec: Json, reason: &str, named: &str) {
    let outcome = run(&[objects, &[pulp(spec.clone())]].concat(), &[]);
    let told = verdict(&outcome);
    assert!(told.starts_with(reason) && told.contains(named), "{spec}: {told}");
    assert_eq!(last_writes(&outcome), ["update status of Pulp pulp/repo"], "{spec}");
    assert_eq!(object(&outcome, "Event pulp/*")["type"], "Warning");
}

#[test]
fn a_mistake_in_the_spec_is_named() {
    for (spec, field) in [
        (json!({"web": {}, "image_web_version": "3.79"}), "image_web_version"),
        (json!({"ingress_type": "tunnel"}), "ingress_type"),
        (json!({"ingress_type": "route"}), "ingress_type"),
        (json!({"ingress_type": "ingress", "ingress_host": "a"}), "ingress_class_name"),
        (json!({"ingress_type": "ingress", "ingress_class_name": "a"}), "ingress_host"),
        (json!({"pvc": "files"}), "file_storage_storage_class"),
        (stored_in("pvc", ""), "file_storage_storage_class"),
        (json!({"file_storage_size": null}), "file_storage_size"),
        (json!({"file_storage_size": "lots"}), "file_storage_size"),
        (
            json!({"api": {"resource_requirements": {"limits": {"cpu": "fast"}}}}),
            "api.resource_requirements.limits.cpu",
        ),
        (json!({"api": {"replicas": "two"}}), "api.replicas"),
        (json!({"database": null}), "database.postgres_storage_class"),
        (json!({"database": {"pvc": "a", "postgres_storage_class": ""}}), "database.postgres_storage_class"),
        (json!({"database": {"postgres_port": 5433}}), "database.postgres_port"),
        (json!({"database": {"postgres_data_path": "/data"}}), "database.postgres_data_path"),
        (json!({"cache": {"pvc": "a", "redis_storage_class": "b"}}), "cache.pvc"),
        (json!({"allowed_content_checksums": ["sha512"]}), "allowed_content_checksums"),
        (json!({"allowed_content_checksums": ["sha256", "crc"]}), "allowed_content_checksums"),
        (json!({"signing_secret": "key"}), "signing_secret"),
        (json!({"mount_trusted_ca": true}), "mount_trusted_ca_configmap_key"),
        (json!({"web": {"tls_termination_mechanism": "Passthrough"}}), "web.tls_termination_mechanism"),
        (json!({"migration_job": {"container": {"image": "other"}}}), "migration_job.container.image"),
        (json!({"nginx_proxy_read_timeout": "1s; include /etc/passwd"}), "nginx_proxy_read_timeout"),
        (json!({"nginx_client_max_body_size": "1m }"}), "nginx_client_max_body_size"),
    ] {
        assert_refused(&[], spec, "InvalidSpec", &format!("spec.{field}:"));
    }
}

#[test]
fn a_missing_object_or_key_is_named() {
    let others = [openshift(), filled("partial", &["s3-bucket-name"], "x")];
    for (spec, named) in [
        (json!({"sso_secret": "absent"}), "sso_secret: Secret absent does not exist"),
        (json!({"sso_secret": "partial"}), "lacks the key keycloak_host"),
        (json!({"database": {"external_db_secret": "partial"}}), "lacks the key POSTGRES_HOST"),
        (json!({"cache": {"external_cache_secret": "partial"}}), "lacks the key REDIS_HOST"),
        (json!({"admin_password_secret": "partial"}), "lacks the key password"),
        (json!({"ldap": {"config": "absent"}}), "ldap.config"),
        (json!({"custom_pulp_settings": "absent"}), "ConfigMap absent"),
        (json!({"mount_trusted_ca": true, "mount_trusted_ca_configmap_key": "absent:a"}), "ConfigMap absent"),
        (json!({"ingress_type": "route", "route_tls_secret": "absent"}), "route_tls_secret"),
        (stored_in("object_storage_s3_secret", "partial"), "s3-endpoint or s3-region"),
        (stored_in("object_storage_azure_secret", "partial"), "azure-connection-string"),
    ] {
        assert_refused(&others, spec, "MissingReference", named);
    }
}

#[test]
fn contents_that_cannot_be_used_are_named() {
    let custom = json!({"custom_pulp_settings": "custom"});
    let [_, scripts] = signing_secrets();
    let signing = json!({"signing_secret": "key", "signing_scripts": "scripts"});
    let ldap = json!({"ldap": {"config": "ldap"}});
    for (objects, spec, named) in [
        (vec![config_map("custom", json!({"a-b": "1"}))], &custom, "a-b"),
        (vec![config_map("custom", json!({"api_root": "\"/a\" { deny all; } #\""}))], &custom, "api_root"),
        (vec![filled("key", &["signing_service.gpg"], "junk"), scripts], &signing, "OpenPGP"),
        (vec![filled("ldap", &["auth_ldap_start_tls"], "maybe")], &ldap, "auth_ldap_start_tls"),
        (vec![filled("ldap", &["auth_ldap_ca_file"], "/ca")], &ldap, "ldap.ca"),
    ] {
        assert_refused(&objects, spec.clone(), "InvalidSpec", named);
    }
}

#[test]
fn the_longest_name_that_is_accepted_installs() {
    for (length, reason) in [(41, "OperatorFinishedExecution"), (42, "InvalidSpec")] {
        let named = manifest(PULP, &"a".repeat(length), json!({"spec": pulp(json!({"cache": {}}))["spec"]}));
        run(&[named], &[&expect(&format!("Pulp pulp/*: {{status: {{conditions: [{{reason: {reason}}}]}}}}"))]);
    }
}
