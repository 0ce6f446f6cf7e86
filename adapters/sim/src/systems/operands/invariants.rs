//! What each write of the operands controller must satisfy, by what it had observed. That crashes and stale events
//! change nothing in the end is checked by the search itself.

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use super::churn::Deletions;
use super::leads::{Leads, local};
use super::reading::{Asked, claimant_namespace, claims, claims_from, is_claim_of, is_true, or};
use super::view::View;
use crate::api::Change;
use crate::check::{Decided, Invariant, Verdict, require};

const OWN_KINDS: [Kind; 4] = [REQUEST, REGISTRY, CONFIG, BIND_INFO];
const DATA_KINDS: [Kind; 2] = [kinds::SECRET, kinds::CONFIG_MAP];

#[derive(Clone, Default)]
pub(super) struct Writes {
    leads: Leads,
    deletions: Deletions,
}

impl Invariant for Writes {
    fn changed(&mut self, change: &Change) {
        let Some(new) = &change.new else { return };
        // What comes from a dump is told as a change from itself.
        self.leads.note(change.old.as_ref().filter(|old| old.version() != new.version()), new);
    }

    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        if decided.event.controller != "operands" || decided.write.verb() == Verb::UpdateStatus {
            return Ok(());
        }
        let view = View::Observed(decided.engine, &self.leads);
        match (decided.write.before(), &decided.after) {
            (Some(old), None) => {
                self.deletions.note(view, old);
                ownership(view, old, None).and_then(|()| deletion(view, old))
            }
            (old, Some(new)) => {
                old.map_or(Ok(()), |old| ownership(view, old, Some(new)))?;
                gains(view, old, new)?;
                olm_objects(view, old, new)?;
                old.map_or_else(|| self.deletions.allow(view, new), |old| finalizer(view, old, new))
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
    let installing = || {
        let candidates = view.mentioning(view.leads().follow([old.name().into()]), &SUBSCRIPTION, old.namespace());
        candidates.into_iter().find(|it| it["status"]["installedCSV"] == old.name())
    };
    let subscription =
        if *old.kind() == CSV { installing() } else { Some(old).filter(|it| *it.kind() == SUBSCRIPTION) };
    require(
        !is_true(old, KEEP_LABEL) && !subscription.is_some_and(|it| is_true(it, KEEP_LABEL)),
        "nothing labelled do-not-uninstall is deleted",
    )?;
    let is_wanted = match subscription {
        Some(it) => view
            .wants(view.leads().follow([it["spec"]["name"].text()]), "")
            .any(|want| want.install_namespace() == it.namespace() && *want.field("packageName") == it["spec"]["name"]),
        None => *old.kind() != kinds::JOB && view.describing(old.key()).next().is_some(),
    };
    require(!is_wanted, "nothing that is wanted is deleted")?;
    let Some(subscription) = subscription.filter(|_| *old.kind() == CSV) else { return Ok(()) };
    require(is_true(subscription, CONTROL_LABEL), "only what is owned or adopted is written")?;
    require(!has_operands_left(view, subscription, old), "an operator outlives its operands")
}

fn has_operands_left(view: View<'_>, subscription: &Object, csv: &Object) -> bool {
    let is_left = |key: &Key| {
        let is_readable =
            || !matches!(view, View::Observed(engine, _) if engine.unsynced().any(|(it, _)| it.covers(key)));
        let is_wanted = || {
            let mut asked = view.asked("").filter(Asked::is_allowed);
            asked
                .any(|want| view.described_by(&want)[0].contains(key) || want.item["instanceName"] == key.name.as_str())
        };
        let is_ours = view.get(key).is_some_and(|it| is_true(it, CONTROL_LABEL) && !is_true(it, KEEP_LABEL));
        is_ours && is_readable() && key.kind != REQUEST && !is_wanted()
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
    let in_scope = "only a request that may use an entry gains a claim or an operand";
    let local_wants = || view.wants(view.names_behind_local(new.key()), new.namespace());
    if *new.kind() == SUBSCRIPTION {
        let mut gained = claims(new).filter(|(prefix, _)| {
            !old.is_some_and(|old| claims_from(old, claimant_namespace(prefix)).any(|it| it == *prefix))
        });
        gained
            .try_for_each(|(prefix, _)| is_backed(view.holding(prefix).into_iter().filter(Asked::is_allowed), in_scope))
    } else if is_copy(new) && old.is_none_or(|old| content(old) != content(new)) {
        let is_source = |key: &Key| {
            view.get(key).is_some_and(|source| content(source).map(Json::fields) == content(new).map(Json::fields))
        };
        let backers = local_wants().filter(|want| view.sources_of(want, new.key(), |_| true).iter().any(is_source));
        is_backed(backers, "a binding goes only where its key allows")
    } else if old.is_none() && *new.kind() != OPERATOR_GROUP {
        let as_instance = local_wants().filter(|want| want.item["kind"] == new.kind().name());
        is_backed(as_instance.chain(view.describing(new.key())), in_scope)
    } else {
        Ok(())
    }
}

fn is_backed<'a>(backers: impl Iterator<Item = Asked<'a>>, rule: &str) -> Verdict {
    let mut backers = backers.peekable();
    require(backers.peek().is_some(), rule)?;
    require(
        backers.any(|it| it.request.has_finalizer(REQUEST_FINALIZER)),
        "a request has its finalizer before anything is made for it",
    )
}

fn olm_objects(view: View<'_>, old: Option<&Object>, new: &Object) -> Verdict {
    if ![SUBSCRIPTION, OPERATOR_GROUP].contains(new.kind()) {
        return Ok(());
    }
    let Some(old) = old else {
        let package = &new["spec"]["name"];
        let has_twin = match *new.kind() == OPERATOR_GROUP {
            true => !view.within(&OPERATOR_GROUP, new.namespace()).is_empty(),
            false => view
                .mentioning([package.str()], &SUBSCRIPTION, new.namespace())
                .iter()
                .any(|it| it["spec"]["name"] == *package),
        };
        return require(!has_twin, "a namespace gets no second OperatorGroup, or Subscription for a package");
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
        operands.iter().any(|operand| is_claim_of(prefix, old, operand)) && view.holding(prefix).is_empty()
    };
    let is_readable = |it: &Object| !matches!(view, View::Observed(engine, _) if engine.unsynced().any(|(source, failure)| source.covers(it.key()) && failure.is_some_and(Failure::is_standing)));
    let claimed = view.mentioning([local(old.namespace(), "")], &SUBSCRIPTION, "");
    let mut managed = claimed.into_iter().filter(|it| it.label(CONTROL_LABEL).is_some());
    require(
        !managed.any(|it| claims_from(it, old.namespace()).any(is_held) && is_readable(it)),
        "a request keeps its finalizer while it has a claim",
    )
}
