//! What the controller may do, besides watching.

use super::names::*;
use crate::prelude::*;

pub(super) fn needed() -> Vec<Access> {
    let manage = |kind, namespace| Access::to(&["create", "patch", "delete"], kind, namespace);
    vec![
        Access::to(&["create"], CONFIG, ""),
        Access::to_only(&["patch"], &config_key()),
        Access::to_only(&["patch"], &config_key()).subresource("status"),
        Access::to_only(&["get"], &proxy_key()),
        manage(IMAGE_STREAM, SAMPLES_NAMESPACE),
        manage(TEMPLATE, SAMPLES_NAMESPACE),
        manage(kinds::CONFIG_MAP, OPERATOR_NAMESPACE),
        Access::to(&["create"], IMAGE_STREAM_IMPORT, SAMPLES_NAMESPACE),
        Access::to(&["create"], kinds::EVENT, SAMPLES_NAMESPACE),
    ]
}
