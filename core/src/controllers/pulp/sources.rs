//! What is watched.

use super::names::*;
use crate::prelude::*;

pub(crate) const BY_PULP: Index = Index {
    name: "pulp",
    values: |object| vec![pulp_index(object.namespace(), object.label(PULP_LABEL).unwrap_or_default())],
};

pub(crate) fn pulp_index(namespace: &str, name: &str) -> Text {
    smol_str::format_smolstr!("{namespace}/{name}")
}

/// The objects of a kind that belong to any Pulp. Other Secrets and ConfigMaps are watched only by name.
pub(crate) fn parts_of(kind: Kind, scope: &str) -> Source {
    let (label, is_listed) = match kind.name() {
        "ServiceAccount" | "Role" | "RoleBinding" => (PART_OF_LABEL, false),
        name => (PULP_LABEL, matches!(name, "Job" | "Route" | "Pod")),
    };
    let source = Source::within(kind, scope).labelled(LabelRule::Present(Text::new_static(label)));
    if is_listed { source.indexed(BY_PULP) } else { source }
}
