//! The ClusterOperator `openshift-samples`: the samples Config's status, retold for the cluster-version operator.

mod conditions;

use super::samples::names::*;
use super::samples::own_config_maps;
use crate::prelude::*;

const STYLE: ConditionStyle = ConditionStyle { update_time: false, omit_empty: true, keyed_by_message: false };

/// The ClusterOperator controller.
pub struct ClusterOperator;

impl Controller for ClusterOperator {
    fn name(&self) -> &'static str {
        "cluster_operator"
    }

    fn watches(&self, _: &Facts) -> Vec<Source> {
        vec![Source::only(&cluster_operator_key()), Source::only(&config_key()), own_config_maps()]
    }

    fn standing_subjects(&self, _: &Facts) -> Vec<Key> {
        vec![cluster_operator_key()]
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        let Some(reported) = observed.only(&event.subject)? else {
            let empty = Object::named(event.subject.clone(), json!({"spec": {}}));
            return Ok(vec![Action::create(empty, "the cluster-version operator reads our status from it")]);
        };
        let config = observed.only(&config_key())?;
        let conditions = config.map(|config| conditions::of(observed, config, reported)).transpose()?;
        let reason = conditions.as_ref().map_or("it names the objects to gather".into(), conditions::summary);
        let update = Action::update_status(reported, reason, |status| {
            conditions.iter().flatten().for_each(|condition| condition.set_in(status, STYLE, event.now));
            if let Some(version) =
                config.map(|config| &config["status"]["version"]).filter(|version| !version.is_empty())
            {
                status["versions"] = json!([{"name": "operator", "version": version}]);
            }
            status["relatedObjects"] = related_objects();
        });
        let progressing = conditions
            .iter()
            .flatten()
            .find(|condition| condition.kind == "Progressing" && condition.status == Truth::True);
        let wait = progressing.map(|condition| {
            Action::wait_for(config_key(), format!("it is Progressing: {}{}", condition.reason, condition.message))
        });
        Ok(update.into_iter().chain(wait).collect())
    }

    fn access(&self, _: &Facts) -> Vec<Access> {
        vec![
            Access::to(&["create"], CLUSTER_OPERATOR, ""),
            Access::to_only(&["patch"], &cluster_operator_key()).subresource("status"),
        ]
    }

    fn lease(&self) -> Text {
        super::samples::Samples.lease()
    }
}

fn related_objects() -> Json {
    json!([
        {"group": CONFIG.group(), "resource": "configs", "name": "cluster"},
        {"group": "", "resource": "namespaces", "name": OPERATOR_NAMESPACE},
        {"group": TEMPLATE.group(), "resource": "templates", "namespace": SAMPLES_NAMESPACE, "name": ""},
        {"group": IMAGE_STREAM.group(), "resource": "imagestreams", "namespace": SAMPLES_NAMESPACE, "name": ""},
    ])
}
