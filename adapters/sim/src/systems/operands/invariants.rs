//! What each write of the operands controller must satisfy, by what it had observed. That crashes and stale events
//! change nothing in the end is checked by the search itself.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use super::reading::{Asked, View, claimant_namespace, claims, claims_from, is_claim_of, is_true, or};
use crate::check::{Decided, Invariant, Verdict, require};

const OWN_KINDS: [Kind; 4] = [REQUEST, REGISTRY, CONFIG, BIND_INFO];
const DATA_KINDS: [Kind; 2] = [kinds::SECRET, kinds::CONFIG_MAP];

#[derive(Clone)]
pub(super) struct Writes;

impl Invariant for Writes {
    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        if decided.event.controller != "operands" || decided.write.verb() == Verb::UpdateStatus {
            return Ok(());
        }
        let view = View::Observed(decided.engine);
        match (decided.write.before(), &decided.after) {
            (Some(old), None) => ownership(view, old, None).and_then(|()| deletion(view, old)),
            (old, Some(new)) => {
                old.map_or(Ok(()), |old| ownership(view, old, Some(new)))?;
                gains(view, old, new)?;
                olm_objects(view, old, new)?;
                old.map_or(Ok(()), |old| finalizer(view, old, new))
            }
            (None, None) => Ok(()),
        }
    }
}

fn content(object: &Object) -> [&Json; 2] {
    [&object["data"], &object["binaryData"]]
}

fn is_copy(object: &Object) -> bool {
    object.label(ROLE_LABEL) == Some("copy")
}

fn ownership(view: View<'_>, old: &Object, new: Option<&Object>) -> Verdict {
    let is_adopted = || {
        let configs = view.all(&CONFIG);
        let mut resources =
            configs.iter().flat_map(|it| it["spec"]["services"].items()).flat_map(|it| it["resources"].items());
        resources.any(|it| it["name"] == old.name() && it["labels"][CONTROL_LABEL] == "true")
    };
    let is_restart = |new: &Object| {
        let restarted = old.edited(|json| {
            json["metadata"]["annotations"][RESTART_ANNOTATION] =
                new["metadata"]["annotations"][RESTART_ANNOTATION].clone();
            json["spec"]["template"]["metadata"] = new["spec"]["template"]["metadata"].clone();
        });
        old.label(REFRESH_LABEL) == Some("enabled") && restarted == *new
    };
    let is_ours = match (old.kind(), new) {
        (kind, Some(_)) if *kind == SUBSCRIPTION => old.label(CONTROL_LABEL).is_some(),
        _ if is_true(old, CONTROL_LABEL) || is_copy(old) => true,
        (kind, None) => *kind == CSV && old.label(COPIED_CSV_LABEL).is_none(),
        (kind, Some(new)) if OWN_KINDS.contains(kind) => old["spec"] == new["spec"],
        (kind, Some(new)) if DATA_KINDS.contains(kind) => {
            content(old) == content(new) || content(old).iter().all(|it| it.is_empty()) || is_adopted()
        }
        (_, Some(new)) => is_restart(new) || is_adopted(),
    };
    require(is_ours, "only what is owned or adopted is written")
}

fn deletion(view: View<'_>, old: &Object) -> Verdict {
    let subscriptions = view.all(&SUBSCRIPTION);
    let installs = |it: &&&Object| {
        *old.kind() == CSV && it.namespace() == old.namespace() && it["status"]["installedCSV"] == old.name()
    };
    let subscription =
        if *old.kind() == SUBSCRIPTION { Some(old) } else { subscriptions.iter().find(installs).copied() };
    require(
        !is_true(old, KEEP_LABEL) && !subscription.is_some_and(|it| is_true(it, KEEP_LABEL)),
        "nothing labelled do-not-uninstall is deleted",
    )?;
    let describes = LazyCell::new(|| view.describing(old.key()));
    let needs_it = |want: Asked<'_>| match subscription {
        Some(it) => want.install_namespace() == it.namespace() && *want.field("packageName") == it["spec"]["name"],
        None => *old.kind() != kinds::JOB && describes(&want),
    };
    let could_be_wanted = subscription.is_some() || could_be_shared(view, old.key());
    require(!(could_be_wanted && view.wants("").any(needs_it)), "nothing that is wanted is deleted")?;
    let Some(subscription) = subscription.filter(|_| *old.kind() == CSV) else { return Ok(()) };
    require(is_true(subscription, CONTROL_LABEL), "only what is owned or adopted is written")?;
    require(!has_operands_left(view, subscription, old), "an operator outlives its operands")
}

/// Whether any config could describe this object. If none could, the requests of other namespaces do not bear on it.
fn could_be_shared(view: View<'_>, key: &Key) -> bool {
    view.all(&CONFIG).iter().any(|config| {
        let mut resources = config["spec"]["services"].items().iter().flat_map(|it| it["resources"].items());
        config.namespace() == key.namespace || resources.any(|it| it["name"] == key.name.as_str())
    })
}

fn has_operands_left(view: View<'_>, subscription: &Object, csv: &Object) -> bool {
    let is_left = |key: &Key| {
        let is_readable = !matches!(view, View::Observed(engine) if engine.unsynced().any(|(it, _)| it.covers(key)));
        let is_wanted = || {
            view.wants("")
                .any(|want| view.described_by(&want)[0].contains(key) || want.item["instanceName"] == key.name.as_str())
        };
        let is_ours = view.get(key).is_some_and(|it| is_true(it, CONTROL_LABEL) && !is_true(it, KEEP_LABEL));
        is_ours && is_readable && key.kind != REQUEST && !is_wanted()
    };
    let annotations = subscription["metadata"]["annotations"].fields();
    let registries = annotations.iter().filter_map(|(key, _)| key.strip_suffix("/registry")?.split_once('.'));
    claims(subscription).any(|(prefix, _)| {
        let part = |suffix: &str| subscription.annotation(&format!("{prefix}/{suffix}"));
        let (Some(config), true) = (part("config"), part("operatorNamespace") == Some(csv.namespace())) else {
            return false;
        };
        let operand = prefix.rsplit('.').next().unwrap_or_default();
        let requests = view
            .within(&REQUEST, claimant_namespace(prefix))
            .into_iter()
            .filter(|request| is_claim_of(prefix, request, operand));
        let instances = requests.flat_map(|request| {
            let listed = request.find_in(["status", "members"], "name", operand).map(|it| it["operandCRList"].items());
            listed.unwrap_or_default().iter().map(|it| Kind::of(it).key(request.namespace(), it["name"].text()))
        });
        let shared = registries.clone().flat_map(|(namespace, name)| {
            let [operands, _] = view.described(&REGISTRY.key(namespace, name), [config, operand], Some(csv));
            operands
        });
        instances.chain(shared).any(|key| is_left(&key))
    })
}

/// Claims, operands and copies are made only for requests that may have them, and hold their finalizer.
fn gains(view: View<'_>, old: Option<&Object>, new: &Object) -> Verdict {
    let is_backed = |rule: &str, namespace: &str, backs: &dyn Fn(&Asked<'_>) -> bool| {
        let backers: Vec<Asked<'_>> = view.wants(namespace).filter(backs).collect();
        require(!backers.is_empty(), rule)?;
        require(
            backers.iter().any(|it| it.request.has_finalizer(REQUEST_FINALIZER)),
            "a request has its finalizer before anything is made for it",
        )
    };
    let in_scope = "only a request that may use an entry gains a claim or an operand";
    if *new.kind() == SUBSCRIPTION {
        let mut gained = claims(new).filter(|(prefix, _)| {
            !old.is_some_and(|old| claims_from(old, claimant_namespace(prefix)).any(|it| it == *prefix))
        });
        gained.try_for_each(|(prefix, _)| is_backed(in_scope, claimant_namespace(prefix), &|want| want.holds(prefix)))
    } else if is_copy(new) && old.is_none_or(|old| content(old) != content(new)) {
        let infos = view.all(&BIND_INFO);
        let is_source = |key: &Key| {
            view.get(key).is_some_and(|source| content(source).map(Json::fields) == content(new).map(Json::fields))
        };
        is_backed("a binding goes only where its key allows", new.namespace(), &|want| {
            want.sources_of(new.key(), &infos).iter().any(is_source)
        })
    } else if old.is_none() && *new.kind() != OPERATOR_GROUP {
        let describes = LazyCell::new(|| view.describing(new.key()));
        is_backed(in_scope, if could_be_shared(view, new.key()) { "" } else { new.namespace() }, &|want| {
            let is_instance = want.item["kind"] == new.kind().name() && want.request.namespace() == new.namespace();
            is_instance || describes(want)
        })
    } else {
        Ok(())
    }
}

fn olm_objects(view: View<'_>, old: Option<&Object>, new: &Object) -> Verdict {
    if ![SUBSCRIPTION, OPERATOR_GROUP].contains(new.kind()) {
        return Ok(());
    }
    let Some(old) = old else {
        let is_twin = |it: &&Object| {
            it.namespace() == new.namespace()
                && (*new.kind() == OPERATOR_GROUP || it["spec"]["name"] == new["spec"]["name"])
        };
        return require(
            !view.all(new.kind()).iter().any(is_twin),
            "a namespace gets no second OperatorGroup, or Subscription for a package",
        );
    };
    let is_claimed = |it: &Object| claims(new).any(|(_, channel)| channel == or(&it["spec"]["channel"], ""));
    require(
        old["spec"]["channel"] == new["spec"]["channel"] || (is_claimed(new) && !is_claimed(old)),
        "a channel changes only from an unclaimed one to a claimed one",
    )
}

fn finalizer(view: View<'_>, old: &Object, new: &Object) -> Verdict {
    if !old.has_finalizer(REQUEST_FINALIZER) || new.has_finalizer(REQUEST_FINALIZER) {
        return Ok(());
    }
    let items = old["spec"]["requests"].items().iter().flat_map(|block| block["operands"].items());
    let operands: Vec<&str> = items.chain(old["status"]["members"].items()).map(|it| it["name"].str()).collect();
    let is_held = |prefix: &str| {
        operands.iter().any(|operand| is_claim_of(prefix, old, operand))
            && !view.asked(old.namespace()).iter().any(|other| other.holds(prefix))
    };
    let is_readable = |it: &&Object| !matches!(view, View::Observed(engine) if engine.unsynced().any(|(source, failure)| source.covers(it.key()) && failure.is_some_and(Failure::is_standing)));
    let mut managed =
        view.all(&SUBSCRIPTION).into_iter().filter(|it| it.label(CONTROL_LABEL).is_some()).filter(is_readable);
    require(
        !managed.any(|it| claims_from(it, old.namespace()).any(is_held)),
        "a request keeps its finalizer while it has a claim",
    )
}

/// An object's UID, its generation, and how many finalizers it has.
type Description = (Text, i64, usize);

/// Nothing is deleted and created again on the strength of the same descriptions.
#[derive(Clone, Default)]
pub(super) struct NoChurn {
    /// Each object that was to be deleted, with what the operator then knew.
    deleted: BTreeMap<Key, (Object, Vec<Description>)>,
}

impl Invariant for NoChurn {
    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        let descriptions = |object: &Object| {
            // Only the requests of its own namespace have a say in a copy or an instance.
            let is_local = object.owners().iter().any(|owner| owner["kind"] == REQUEST.name());
            let scope = |kind: &Kind| if is_local && *kind == REQUEST { object.namespace() } else { "" };
            let kinds = [&OWN_KINDS[..], &[CSV]].concat();
            let described = kinds.iter().flat_map(|kind| decided.engine.cached_in(kind, scope(kind)));
            described
                .map(|it| (it["metadata"]["uid"].text(), it.generation(), it.finalizers().count()))
                .collect::<Vec<_>>()
        };
        match (decided.write.before(), &decided.after) {
            _ if decided.event.controller != "operands" => Ok(()),
            (Some(old), None) => {
                self.deleted.insert(old.key().clone(), (old.clone(), descriptions(old)));
                Ok(())
            }
            (None, Some(new)) => {
                // What a template reads is part of a Job's description, and its source's type of a copy's.
                let is_same = |old: &Object| {
                    old.annotation(HASH_ANNOTATION) == new.annotation(HASH_ANNOTATION) && old["type"] == new["type"]
                };
                let repeats = self
                    .deleted
                    .remove(new.key())
                    .is_some_and(|(old, then)| is_same(&old) && then == descriptions(&old));
                require(!repeats, "nothing is recreated while its description is unchanged")
            }
            _ => Ok(()),
        }
    }
}
