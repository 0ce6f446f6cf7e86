//! What the operands controller promises of a cluster at rest.

use evenkeel_core::controllers::operands::names::*;
use evenkeel_core::prelude::*;

use super::leads::Leads;
use super::reading::{Asked, claimant_namespace, claims, is_true};
use super::view::View;
use crate::check::{Invariant, Rest, Verdict, require};

#[derive(Clone)]
pub(super) struct AtRest;

impl Invariant for AtRest {
    fn at_rest(&self, rest: &Rest<'_>) -> Verdict {
        let is_watched = |source: &Source| source.kind == PACKAGE_MANIFEST;
        require(!rest.engine.sources().any(is_watched), "PackageManifests are never watched")?;
        let mut leads = Leads::default();
        rest.server.objects().for_each(|object| leads.note(None, object));
        let (view, watched) =
            (View::True(rest.server, &leads), rest.facts().watched_namespaces(&rest.facts().namespace));
        let watches = |namespace: &str| watched.iter().any(|it| it.is_empty() || it == namespace);
        let asked = Vec::from_iter(view.asked("").filter(|it| watches(it.request.namespace())));
        for it in &asked {
            let about = |violation: crate::check::Violation| {
                violation.about(format_args!("{} of {}", it.operand(), it.request.key()))
            };
            running_is_true(view, it).map_err(about)?;
            wants_are_met(view, it).map_err(about)?;
        }
        copies_equal_sources(view, &watches)?;
        // An operand can be held for ever if a meddler takes its operator away, and a release with it.
        let is_held = rest.server.objects().any(|it| it.is_terminating() && is_true(it, CONTROL_LABEL));
        if is_held || !rest.timers_ran_out {
            return Ok(());
        }
        for subscription in
            view.all(&SUBSCRIPTION).iter().filter(|it| watches(it.namespace()) && it.label(CONTROL_LABEL).is_some())
        {
            for (prefix, _) in claims(subscription).filter(|(prefix, _)| watches(claimant_namespace(prefix))) {
                require(!view.holding(prefix).is_empty(), "no claim outlasts its want")
                    .map_err(|it| it.about(prefix))?;
            }
        }
        let is_ours = |it: &Object| it.has_finalizer(REQUEST_FINALIZER) || it.has_finalizer(BIND_INFO_FINALIZER);
        let stuck = rest.server.objects().find(|it| it.is_terminating() && is_ours(it) && watches(it.namespace()));
        stuck.map_or(Ok(()), |it| {
            require(false, "every deleted request and BindInfo disappears").map_err(|v| v.about(it.key()))
        })?;
        asked.chunk_by(|a, b| a.request.key() == b.request.key()).try_for_each(|own| {
            let request = own[0].request;
            let is_satisfiable = !has_failed(request)
                && own.iter().any(|it| it.is_allowed())
                && own.iter().all(|it| it.entry.is_some() && (!it.is_allowed() || is_up_to_us(view, it)));
            require(
                !is_satisfiable || request["status"]["phase"] == "Running",
                "every satisfiable request becomes Running",
            )
            .map_err(|it| it.about(request.key()))
        })
    }
}

/// Whether the request states a cause that someone has to put right.
fn has_failed(request: &Object) -> bool {
    request.condition_is_true("Failed") || request.condition_is_true("Unsupported")
}

fn has_succeeded(view: View<'_>, subscription: &Object) -> bool {
    view.installed(subscription).is_some_and(|csv| csv["status"]["phase"] == "Succeeded")
}

fn is_up_to_us(view: View<'_>, want: &Asked<'_>) -> bool {
    want.is_no_op() || view.subscriptions_of(want).iter().all(|it| has_succeeded(view, it))
}

fn running_is_true(view: View<'_>, asked: &Asked<'_>) -> Verdict {
    let (request, rule) = (asked.request, "Running means that everything was found, installed and created");
    if request["status"]["phase"] != "Running" {
        return Ok(());
    }
    require(asked.entry.is_some(), rule)?;
    if !asked.is_allowed() || asked.is_no_op() {
        return Ok(());
    }
    require(view.subscriptions_of(asked).iter().any(|it| has_succeeded(view, it)), rule)?;
    let [operands, _] = view.described_by(asked);
    require(operands.iter().all(|key| view.get(key).is_some()), rule)?;
    let is_instance = |it: &&Object| {
        let name = asked.item["instanceName"].as_str();
        name.map_or(it.name().starts_with(request.name()), |name| it.name() == name)
    };
    require(
        asked.item["kind"].is_empty()
            || view.within(&Kind::of(asked.item), request.namespace()).iter().any(is_instance),
        rule,
    )
}

fn wants_are_met(view: View<'_>, asked: &Asked<'_>) -> Verdict {
    if !asked.is_allowed() || has_failed(asked.request) {
        return Ok(());
    }
    let found = view.subscriptions_of(asked);
    let is_claimed = |it: &&Object| it.label(CONTROL_LABEL).is_none() || asked.has_claim_on(it);
    require(found.iter().all(is_claimed) && (asked.is_no_op() || !found.is_empty()), "every want has its claim")
}

fn copies_equal_sources(view: View<'_>, watches: &dyn Fn(&str) -> bool) -> Verdict {
    let is_working = |info: &&Object| !info.is_terminating() && info["status"]["phase"] != "Failed";
    let data = [kinds::SECRET, kinds::CONFIG_MAP].map(|kind| view.all(&kind)).concat();
    for copy in data.iter().filter(|it| it.label(ROLE_LABEL) == Some("copy") && watches(it.namespace())) {
        let wants =
            view.wants(view.names_behind_local(copy.key()), copy.namespace()).filter(|it| !has_failed(it.request));
        let mut sources =
            wants.flat_map(|want| view.sources_of(&want, copy.key(), is_working)).filter_map(|key| view.get(&key));
        let is_equal =
            sources.all(|source| ["data", "binaryData"].iter().all(|it| source[*it].fields() == copy[*it].fields()));
        require(is_equal, "each copy equals its source").map_err(|it| it.about(copy.key()))?;
    }
    Ok(())
}
