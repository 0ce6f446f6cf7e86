//! Galaxy's default execution environments, copied into its registry on a schedule.

use super::mounts::Mount;
use super::*;

const IMAGES_KEY: &str = "images.yaml";
const DEFAULT_IMAGES: &str = "\
quay.io:
  images:
    fedora/fedora: [latest]
    fedora/fedora-minimal: [latest]
";

/// Both objects are only created, so that users can edit them.
pub(crate) fn converge(plan: &mut Plan<'_>) -> Step<()> {
    let site = plan.site;
    if flavour(site.pulp) != "galaxy" {
        return Ok(());
    }
    let schedule = site.key(kinds::CRON_JOB, site.named("ee-defaults"));
    if !site.spec.deploy_ee_defaults {
        site.observed.only(&schedule)?.map(|live| plan.discard(live, "deploy_ee_defaults is off"));
        return Ok(());
    }
    let list = site.key(kinds::CONFIG_MAP, or(&site.spec.ee_defaults, "ee-default-images"));
    for (key, body) in
        [(schedule, cron_job(site, &list.name)), (list, fields! {"data": fields! {IMAGES_KEY: DEFAULT_IMAGES}})]
    {
        if site.observed.only(&key)?.is_none() {
            plan.write(Area::Api, Some(Action::create(site.owned(key, &Json::Null, body), "deploy_ee_defaults is on")));
        }
    }
    Ok(())
}

fn cron_job(site: &Site<'_>, list: &str) -> Json {
    let images = [Mount::config_file("images", list, IMAGES_KEY, "/images.yaml")];
    let options = "sync --src=yaml --dest=docker --retry-times=3 --keep-going --dest-tls-verify=false \
                   --dest-username=admin --dest-password=$(ADMIN_PASSWORD) -- /images.yaml";
    let host = site.root().1;
    let container = pod::container(fields! {
        "name": "skopeo",
        "image": "quay.io/skopeo/stable",
        "imagePullPolicy": "Always",
        "args": options.split(' ').chain([host.as_str()]).collect::<Vec<_>>(),
        "env": [pod::variable_from("ADMIN_PASSWORD", &Credential::AdminPassword.name(site), "password")],
        "volumeMounts": mounts::places(&images),
    });
    let pod = fields! {"restartPolicy": "Never", "containers": [container], "volumes": mounts::volumes(&images)};
    let job = fields! {"template": fields! {"spec": pod::spec(site, false, pod)}};
    let spec = fields! {
        "schedule": "*/2 * * * *",
        "successfulJobsHistoryLimit": 1,
        "failedJobsHistoryLimit": 2,
        "jobTemplate": fields! {"spec": job},
    };
    fields! {"spec": spec}
}
