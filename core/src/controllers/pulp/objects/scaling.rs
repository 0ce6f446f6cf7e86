//! Disruption budgets and autoscalers.

use k8s_openapi::api::autoscaling::v2::{
    CrossVersionObjectReference, HorizontalPodAutoscalerSpec, MetricSpec, MetricTarget, ResourceMetricSource,
};

use super::*;

const DEFAULT_CPU_PERCENT: i32 = 50;

/// Whether an autoscaler, and not the spec, sets a component's replica count.
pub(crate) fn is_autoscaled(site: &Site<'_>, component: Component) -> bool {
    site.block(component).hpa.enabled
        && (component != Component::Web || !matches!(site.mode, Mode::Ingress | Mode::Route))
}

pub(crate) fn converge(plan: &mut Plan<'_>) -> Step<()> {
    let site = plan.site;
    for component in Component::SERVERS.into_iter().chain([Component::Web]) {
        let runs = component != Component::Web || exposure::uses_web(site);
        let mut budget = site.block(component).pdb.clone();
        let budget = (runs && !budget.is_empty()).then(|| {
            budget["selector"] = fields! {"matchLabels": site.selector(component)?};
            Ok::<_, Halt>(fields! {"spec": budget})
        });
        let autoscaler = is_autoscaled(site, component).then(|| with_spec(&autoscaler(site, component)));
        for (kind, body) in
            [(kinds::POD_DISRUPTION_BUDGET, budget.transpose()?), (kinds::HORIZONTAL_POD_AUTOSCALER, autoscaler)]
        {
            let key = site.key(kind, site.named(component.name()));
            if let Some(body) = body {
                let desired = pruning(&site.owned(key, &site.labels_of(component), body));
                plan.ensure(component.area(), desired, "the component's block asks for it")?;
            } else {
                plan.remove(&key, "the component's block no longer asks for it")?;
            }
        }
    }
    Ok(())
}

fn autoscaler(site: &Site<'_>, component: Component) -> HorizontalPodAutoscalerSpec {
    let asked = &site.block(component).hpa;
    let memory = asked.target_memory_utilization_percentage;
    let cpu = asked.target_cpu_utilization_percentage.or(memory.is_none().then_some(DEFAULT_CPU_PERCENT));
    let metric = |(resource, percent): (&str, Option<i32>)| {
        let target =
            MetricTarget { type_: "Utilization".into(), average_utilization: Some(percent?), ..Default::default() };
        let resource = Some(ResourceMetricSource { name: resource.into(), target });
        Some(MetricSpec { type_: "Resource".into(), resource, ..MetricSpec::default() })
    };
    HorizontalPodAutoscalerSpec {
        scale_target_ref: CrossVersionObjectReference {
            api_version: Some(kinds::DEPLOYMENT.api_version().into()),
            kind: kinds::DEPLOYMENT.name().into(),
            name: site.named(component.name()).into(),
        },
        min_replicas: Some(asked.min_replicas.unwrap_or(1)),
        max_replicas: asked.max_replicas,
        metrics: Some([("cpu", cpu), ("memory", memory)].into_iter().filter_map(metric).collect()),
        behavior: None,
    }
}
