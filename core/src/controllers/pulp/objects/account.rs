//! The account that every pod runs as, and its rights.

use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};

use super::*;

/// Each a kind, a subresource and verbs.
pub(crate) const RIGHTS: [(Kind, &str, &[&str]); 3] = [
    (kinds::POD, "", &["get", "list", "watch", "create", "update", "patch", "delete"]),
    (kinds::POD, "log", &["get"]),
    (kinds::SECRET, "", &["get", "create", "delete"]),
];

/// True once the account exists.
pub(crate) fn converge(plan: &mut Plan<'_>) -> Step<bool> {
    let (site, spec) = (plan.site, plan.site.spec);
    let labels = |suffix| fields! {NAME_LABEL: site.named(suffix), PART_OF_LABEL: flavour(site.pulp)};
    let key = |kind| site.key(kind, site.name);

    let pull_secrets: Json = spec.image_pull_secrets.iter().map(|name| fields! {"name": name}).collect();
    let body = fields! {"metadata": fields! {"annotations": spec.sa_annotations}, "imagePullSecrets": pull_secrets};
    let account = site.owned(key(kinds::SERVICE_ACCOUNT), &overlaid(&spec.sa_labels, &labels("sa")), body);
    plan.ensure(Area::Api, pruning(&account), "Pulp's pods run as this account")?;

    let rules = RIGHTS.map(|(kind, subresource, verbs)| PolicyRule {
        api_groups: Some(vec![String::new()]),
        resources: Some(vec![format!("{}/{subresource}", kind.plural()).trim_end_matches('/').into()]),
        verbs: verbs.iter().map(ToString::to_string).collect(),
        ..PolicyRule::default()
    });
    let role = site.owned(key(kinds::ROLE), &labels("role"), fields! {"rules": Json::of(&rules)});
    let has_role = plan.ensure(Area::Api, role, "Pulp's pods need these rights")?.is_some();

    let role = RoleRef { api_group: kinds::ROLE.group().into(), kind: "Role".into(), name: site.name.into() };
    let role = site.find(&key(kinds::ROLE_BINDING))?.map_or_else(|| Json::of(&role), |live| live["roleRef"].clone());
    let subject = Subject { kind: "ServiceAccount".into(), name: site.name.into(), ..Subject::default() };
    let body = fields! {"roleRef": role, "subjects": [Json::of(&subject)]};
    // The server refuses to bind a Role whose rights it cannot yet compare with ours.
    if has_role {
        let binding = site.owned(key(kinds::ROLE_BINDING), &labels("rolebinding"), body);
        plan.ensure(Area::Api, binding, "the account gets its rights")?;
    }

    let pull_secret = site.key(kinds::SECRET, site.named("redhat-operators-pull-secret"));
    if site.is_openshift && site.find(&pull_secret)?.is_none() {
        let secret =
            site.unowned(pull_secret, &site.labels, fields! {"data": files::encoded(&fields! {"operator": "pulp"})});
        plan.write(Area::Api, Some(Action::create(secret, "installations on OpenShift have this placeholder")));
    }
    Ok(site.find(account.key())?.is_some())
}
