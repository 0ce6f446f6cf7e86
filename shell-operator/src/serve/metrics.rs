//! The operator's own series, and the controllers'.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use evenkeel_core::engine::{Engine, Outgoing, Request};
use evenkeel_core::prelude::{ApiError, Controller, Event, Metric, Reply, Source};
use evenkeel_kube::Observer;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub(super) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, &'static str)>;

/// What has happened since the start, by controller.
pub(crate) struct Tally {
    decisions: Family<Labels, Counter>,
    requests: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    watch_errors: Counter,
    decision_seconds: Family<Labels, Histogram>,
    request_seconds: Family<Labels, Histogram>,
}

fn of(controller: &'static str) -> Labels {
    vec![("controller", controller)]
}

impl Tally {
    pub(crate) fn new(controllers: &[Arc<dyn Controller>]) -> Self {
        let latency = || Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.0001, 4.0, 10)));
        let (decisions, requests, errors, watch_errors) = Default::default();
        let tally =
            Self { decisions, requests, errors, watch_errors, decision_seconds: latency(), request_seconds: latency() };
        // A series that is missing cannot be alerted on.
        for controller in controllers {
            [&tally.decisions, &tally.errors]
                .iter()
                .for_each(|family| drop(family.get_or_create(&of(controller.name()))));
        }
        tally
    }

    pub(super) fn render(&self, engine: &Engine) -> String {
        let mut registry = Registry::default();
        registry.register("evenkeel_decisions", "Decisions made", self.decisions.clone());
        registry.register("evenkeel_requests", "Requests made, lists and watches aside", self.requests.clone());
        registry.register(
            "evenkeel_errors",
            "Requests that failed other than by losing a race, and decisions that panicked",
            self.errors.clone(),
        );
        registry.register("evenkeel_watch_errors", "Lists and watches that failed", self.watch_errors.clone());
        registry.register(
            "evenkeel_decision_duration_seconds",
            "How long decisions take",
            self.decision_seconds.clone(),
        );
        registry.register("evenkeel_request_duration_seconds", "How long requests take", self.request_seconds.clone());
        let mut current = engine.metrics();
        for controller in engine.setup().controllers.iter().map(|controller| controller.name()) {
            let gauge =
                |name, help, value| Metric { name, help, label: Some(("controller", controller.into())), value };
            current.push(gauge(
                "evenkeel_queue_depth",
                "Subjects waiting to be decided",
                engine.queue_depth_of(controller) as u64,
            ));
            current.push(gauge(
                "evenkeel_leader",
                "Whether this process may write",
                engine.leads(controller, chrono::Utc::now()).into(),
            ));
        }
        registry.register_collector(Box::new(Current(current)));
        let mut text = String::new();
        let _writing_to_a_string = prometheus_client::encoding::text::encode(&mut text, &registry);
        text
    }
}

impl Observer for Tally {
    fn decided(&mut self, event: &Event, panicked: bool, took: Duration) {
        let labels = of(event.controller);
        self.decisions.get_or_create(&labels).inc();
        self.errors.get_or_create(&labels).inc_by(panicked.into());
        self.decision_seconds.get_or_create(&labels).observe(took.as_secs_f64());
    }

    fn answered(&mut self, outgoing: &Outgoing, result: &Result<Reply, ApiError>, took: Duration) {
        let labels = of(outgoing.controller);
        let sort = if matches!(outgoing.request, Request::Write(_)) { "write" } else { "read" };
        self.requests.get_or_create(&[labels.clone(), vec![("type", sort)]].concat()).inc();
        self.errors
            .get_or_create(&labels)
            .inc_by(result.as_ref().is_err_and(|error| !outgoing.request.is_routine(error)).into());
        self.request_seconds.get_or_create(&labels).observe(took.as_secs_f64());
    }

    fn watch_failed(&mut self, _: &Source) {
        self.watch_errors.inc();
    }
}

/// Series that were computed for this scrape.
#[derive(Debug)]
struct Current(Vec<Metric>);

impl Collector for Current {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> std::fmt::Result {
        let mut families = BTreeMap::<_, Vec<&Metric>>::new();
        self.0.iter().for_each(|metric| families.entry((metric.name, metric.help)).or_default().push(metric));
        for ((name, help), series) in families {
            let counter = name.strip_suffix("_total");
            let mut family = encoder.encode_descriptor(
                counter.unwrap_or(name),
                help,
                None,
                counter.map_or(MetricType::Gauge, |_| MetricType::Counter),
            )?;
            for metric in series {
                let labels: Vec<(&str, &str)> =
                    metric.label.iter().map(|(label, value)| (*label, value.as_str())).collect();
                let mut one = family.encode_family(&labels)?;
                match counter {
                    Some(_) => one.encode_counter::<Labels, _, u64>(&metric.value, None)?,
                    None => one.encode_gauge(&metric.value)?,
                }
            }
        }
        Ok(())
    }
}
