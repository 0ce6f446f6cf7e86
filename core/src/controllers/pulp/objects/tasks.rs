//! What the four Jobs look like.

use super::*;

const LONGEST_NAME: usize = 63;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Task {
    Migration,
    AdminPassword,
    Checksums,
    Signing,
}

impl Task {
    /// What its name is made from, its component label, its container's name, and for how many seconds it is kept.
    fn traits(self) -> (&'static str, &'static str, &'static str, i32) {
        match self {
            Self::Migration => ("pulpcore-migration", "migration", "migration", 3600),
            Self::AdminPassword => ("reset-admin-password", "reset-admin-password", "reset-admin-password", 3600),
            Self::Checksums => ("update-content-checksums", "allowed-content-checksums", "update-checksum", 60),
            Self::Signing => ("signing-metadata", "signing-script", "signing-metadata", 360),
        }
    }

    pub(crate) fn component(self) -> &'static str {
        self.traits().1
    }

    pub(crate) fn purpose(self, site: &Site<'_>) -> String {
        match self {
            Self::Migration => format!("the database has to be migrated for {}", site.image),
            Self::AdminPassword => "the admin password in its Secret has not been applied".into(),
            Self::Checksums => "stored artifacts have to match the allowed checksums".into(),
            Self::Signing => "the signing key and scripts have not been registered".into(),
        }
    }

    pub(crate) fn job(
        self,
        site: &Site<'_>,
        suffix: &str,
        annotations: Json,
        fingerprint: Option<&str>,
    ) -> Step<Object> {
        let (stem, component, _, kept_for) = self.traits();
        let prefix: String = site.named(stem).chars().take(LONGEST_NAME - 1 - suffix.len()).collect();
        let labels = overlaid(&site.labels, &fields! {COMPONENT_LABEL: component});
        let template = fields! {"metadata": fields! {"labels": labels}, "spec": self.pod(site, fingerprint)?};
        let spec = fields! {"backoffLimit": 2, "ttlSecondsAfterFinished": kept_for, "template": template};
        let body = fields! {"metadata": fields! {"annotations": annotations}, "spec": spec};
        Ok(site.owned(site.key(kinds::JOB, format!("{prefix}-{suffix}")), &labels, body))
    }

    fn pod(self, site: &Site<'_>, fingerprint: Option<&str>) -> Step<Json> {
        let (spec, services) = (site.spec, mounts::signing_services(site)?);
        let (asked, script) = match self {
            Self::Migration => (&spec.migration_job.container, scripts::migrate()),
            Self::AdminPassword => (&spec.admin_password_job.container, scripts::reset_admin_password()),
            Self::Checksums => (&spec.migration_job.container, scripts::update_checksums()),
            Self::Signing => (&spec.signing_job.container, scripts::register_signing(&services)),
        };
        let container = |name: &str, script: &str, own: &[Json], mounted: &[mounts::Mount]| {
            let extra = if self == Self::Checksums { &spec.api.env_vars } else { &asked.env_vars };
            let container = fields! {
                "name": name,
                "image": or(&asked.image, &site.image),
                "imagePullPolicy": spec.image_pull_policy,
                "env": own.iter().cloned().chain(pod::extra_variables(extra, own)).collect::<Json>(),
                "resources": asked.resource_requirements,
                "volumeMounts": mounts::places(mounted),
            };
            pod::container(overlaid(&container, &pod::shell(script)))
        };
        let (mut variables, mut mounted, mut init) = (pod::postgres_variables(site), mounts::essentials(site), None);
        match self {
            Self::AdminPassword => mounted.push(mounts::admin_password(site)),
            Self::Signing => {
                init = Some([container("init-container", &scripts::await_migrations(false), &variables, &mounted)]);
                mounted.extend([mounts::signing_scripts(site)?, mounts::signing_key(site), mounts::scratch_keyring()]);
                variables.extend(pod::signing_variables(fingerprint));
                variables.extend(services.iter().map(|mounts::SigningService { kind, .. }| {
                    pod::variable(
                        &format!("{}_SIGNING_SERVICE", kind.to_uppercase()),
                        format_args!("{kind}-signing-service"),
                    )
                }));
            }
            Self::Migration | Self::Checksums => {}
        }
        let pod = fields! {
            "restartPolicy": "Never",
            "initContainers": init,
            "containers": [container(self.traits().2, &script, &variables, &mounted)],
            "volumes": mounts::volumes(&mounted),
        };
        Ok(pod::spec(site, false, pod))
    }
}
