//! What is watched.

use super::names::*;
use crate::prelude::*;

pub(super) const BY_HOSTED_CLUSTER: Index =
    Index { name: "hosted-cluster", values: |work| work.label(HOSTED_LABEL).map(Text::from).into_iter().collect() };

pub(super) fn clusters() -> Source {
    Source::all(CLUSTER)
}

/// Without their payloads, which can be a megabyte each.
pub(super) fn all_works() -> Source {
    Source::all(WORK).metadata().indexed(BY_HOSTED_CLUSTER)
}

pub(super) fn klusterlet_works() -> Source {
    Source::all(WORK).labelled(LabelRule::Equals(KLUSTERLET_LABEL.into(), "true".into()))
}

/// Hosted add-ons' works carry the same label, and their payloads are not needed.
pub(super) fn hosted_works() -> Source {
    Source::all(WORK).labelled(LabelRule::Present(HOSTED_LABEL.into())).labelled(LabelRule::Absent(ADDON_LABEL.into()))
}

pub(super) fn addons() -> Source {
    Source::all(ADDON).metadata()
}

pub(super) fn role_bindings() -> Source {
    Source::all(kinds::ROLE_BINDING).metadata()
}

pub(super) fn import_secrets() -> Source {
    Source::all(kinds::SECRET).labelled(LabelRule::Present(IMPORT_SECRET_LABEL.into()))
}

pub(super) fn auto_import_secrets() -> Source {
    Source::all(kinds::SECRET).named(AUTO_IMPORT_SECRET)
}
