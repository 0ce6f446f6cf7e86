//! Who gets a copy of what, and under which name.

use std::collections::{BTreeMap, BTreeSet};

use crate::controllers::operands::hold::{Held, Hold};
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::views::{entry, registry_of};
use crate::controllers::operands::wants::{Admission, Want, access, asking, check_bindings};
use crate::prelude::*;

/// One copy that is needed.
pub(super) struct Target<'a> {
    pub(super) source: Key,
    pub(super) users: Vec<&'a Object>,
    /// Another source that is to be copied under the same name.
    pub(super) rival: Option<Key>,
}

#[derive(Default)]
pub(super) struct Targets<'a> {
    pub(super) copies: BTreeMap<Key, Target<'a>>,
    /// Everything that the BindInfo shares, needed or not.
    pub(super) sources: BTreeSet<Key>,
    /// The namespaces of the wants.
    pub(super) namespaces: BTreeSet<&'a str>,
    /// The UIDs of the requests that still name the operand, but get no updates.
    pub(super) frozen: BTreeSet<&'a str>,
}

impl<'a> Targets<'a> {
    pub(super) fn by_source(&self) -> BTreeMap<&Key, Vec<(&Key, &Target<'a>)>> {
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        self.copies.iter().for_each(|(key, target)| grouped.entry(&target.source).or_default().push((key, target)));
        grouped
    }

    pub(super) fn is_frozen(&self, copy: &Object) -> bool {
        copy.owners().iter().any(|owner| self.frozen.contains(owner["uid"].str()))
    }

    fn add(&mut self, request: &'a Object, source: &Key, name: Text) {
        let key = source.kind.key(request.namespace(), name);
        if key == *source {
            return;
        }
        let target =
            self.copies.entry(key).or_insert_with(|| Target { source: source.clone(), users: Vec::new(), rival: None });
        if target.source == *source { target.users.push(request) } else { target.rival = Some(source.clone()) }
    }
}

pub(super) fn of<'a>(scene: Scene<'a>, info: &'a Object) -> Held<Targets<'a>> {
    let (registry, operand) = (registry_of(info, &info["spec"]), info["spec"]["operand"].str());
    check_bindings(info, &info["spec"]["bindings"])?;
    check_placement(scene, info, &registry, operand)?;
    let mut shared = Vec::new();
    for (key, binding) in info["spec"]["bindings"].fields() {
        for (form, kind) in [("secret", kinds::SECRET), ("configmap", kinds::CONFIG_MAP)] {
            let name = Some(binding[form].text()).filter(|name| !name.is_empty());
            shared.extend(name.map(|name| (key.as_str(), form, kind.key(registry.namespace.clone(), name))));
        }
    }
    let mut targets =
        Targets { sources: shared.iter().map(|(.., source)| source.clone()).collect(), ..Targets::default() };
    for (request, item) in asking(scene, &registry, operand)? {
        match access(scene, request, item) {
            Ok(Admission::Granted(want)) if want.is_secured() => {
                targets.namespaces.insert(request.namespace());
                for (key, form, source) in &shared {
                    copy_name(info, want, key, form, source)
                        .into_iter()
                        .for_each(|name| targets.add(request, source, name));
                }
            }
            _ => drop(targets.frozen.insert(request.uid())),
        }
    }
    Ok(targets)
}

/// Otherwise anyone who can make a BindInfo anywhere could have any Secret of the registry's namespace.
fn check_placement(scene: Scene<'_>, info: &Object, registry: &Key, operand: &str) -> Held<()> {
    let Some(entry) = scene.get_ignoring_status(registry)?.and_then(|registry| entry(registry, operand)) else {
        return Ok(());
    };
    if [registry.namespace.as_str(), entry.namespace(), entry.install_namespace()].contains(&info.namespace()) {
        return Ok(());
    }
    let cause = format!("a BindInfo for {operand} has to be in the namespace of {registry} or of the operator");
    Err(Hold::failed(info.key(), cause).advising("move the BindInfo there"))
}

fn copy_name(info: &Object, want: Want<'_>, key: &str, form: &str, source: &Key) -> Option<Text> {
    let given = Some(want.item.json["bindings"][key][form].text()).filter(|name| !name.is_empty());
    match key {
        _ if key.starts_with("public") => given.or_else(|| Some(format!("{}-{}", info.name(), source.name).into())),
        _ if key.starts_with("protected") => given,
        _ if key.starts_with("private") && want.request.namespace() == source.namespace => given,
        _ => None,
    }
}
