use crate::model::Text;

/// One series of a controller's own metrics.
///
/// A name that ends in `_total` is a counter. A controller lists its series at 0, and the engine adds what its
/// actions have [counted](super::Action::counting). Any other is a gauge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metric {
    /// The full name.
    pub name: &'static str,
    /// What it measures.
    pub help: &'static str,
    /// The name and value of its label, if it has one.
    pub label: Option<(&'static str, Text)>,
    /// Its value.
    pub value: u64,
}
