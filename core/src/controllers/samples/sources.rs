//! What is watched.

use super::names::*;
use crate::prelude::*;

/// The objects of one kind in the samples' namespace.
pub(super) fn samples_of(kind: Kind) -> Source {
    Source::within(kind, SAMPLES_NAMESPACE)
}

/// The ConfigMaps in the operator's namespace. Only some are ours.
pub(crate) fn own_config_maps() -> Source {
    Source::within(kinds::CONFIG_MAP, Text::new_static(OPERATOR_NAMESPACE))
}
