//! What one decision has found to do, to wait for and to report.

use super::component::Area;
use super::halt::Step;
use super::names::*;
use super::site::Site;
use crate::prelude::*;

pub(crate) struct Plan<'a> {
    pub(crate) site: &'a Site<'a>,
    pub(crate) actions: Vec<Action>,
    /// What keeps the Pulp from being finished.
    pub(crate) gaps: Vec<Gap>,
    /// What an admin should know, though it holds nothing up.
    pub(crate) notes: Vec<String>,
    /// The fields of the status that are now known to be applied.
    pub(crate) applied: Vec<(Text, Json)>,
}

pub(crate) struct Gap {
    /// Without one, it shows only in the finished condition.
    pub(crate) area: Option<Area>,
    pub(crate) weight: Weight,
    pub(crate) reason: String,
    pub(crate) message: String,
}

/// Of several gaps, a condition tells of the heaviest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    Write,
    Rollout,
    /// It will not pass by itself.
    Trouble,
}

/// The reason that names work on an object, such as `UpdatingApiDeployment`.
pub(crate) fn work_on(area: Area, key: &Key, exists: bool) -> String {
    let thing = match key.kind.name() {
        "StatefulSet" => "Sts",
        "Ingress" | "Route" => "",
        kind => kind,
    };
    format!("{}{area:?}{thing}", if exists { "Updating" } else { "Creating" })
}

impl<'a> Plan<'a> {
    pub(crate) fn new(site: &'a Site<'a>) -> Self {
        Self { site, actions: Vec::new(), gaps: Vec::new(), notes: Vec::new(), applied: Vec::new() }
    }

    pub(crate) fn gap(&mut self, area: impl Into<Option<Area>>, weight: Weight, reason: &str, message: impl ToString) {
        self.gaps.push(Gap { area: area.into(), weight, reason: reason.into(), message: message.to_string() });
    }

    pub(crate) fn record(&mut self, field: &str, value: impl Into<Json>) {
        self.applied.push((field.into(), value.into()));
    }

    /// Has the status repeat a field of the spec.
    pub(crate) fn mirror(&mut self, field: &'static str) {
        self.record(field, self.site.pulp["spec"][field].clone());
    }

    /// Adds a write, and reports it if it keeps failing. True if there is none to add.
    pub(crate) fn write(&mut self, area: impl Into<Option<Area>>, action: Option<Action>) -> bool {
        let Some((action, write)) = action.as_ref().and_then(|action| Some((action, action.write()?))) else {
            return true;
        };
        let (key, area) = (write.key(), area.into());
        let reason = area.map_or_default(|area| work_on(area, key, write.before().is_some()));
        match self.site.observed.failure(key).filter(|failure| failure.is_standing() && !failure.error.is_stale()) {
            Some(Failure { error, .. }) => {
                // A refusal may quote what was sent.
                let cause = if [kinds::SECRET, ROUTE].contains(&key.kind) { &error.reason } else { &error.message };
                self.gap(area, Weight::Trouble, &format!("Error{reason}"), format_args!("cannot write {key}: {cause}"));
            }
            None => self.gap(area, Weight::Write, &reason, format_args!("{key} is being written")),
        }
        self.actions.push(action.clone());
        false
    }

    /// Waits for an object that a person may have to see to.
    pub(crate) fn blocked(&mut self, area: Area, key: &Key, cause: &str, advice: &str) {
        self.gap(area, Weight::Trouble, &format!("Error{}", work_on(area, key, true)), format_args!("{key} {cause}"));
        self.actions.push(Action::wait_for(key.clone(), format!("it {cause}")).advising(advice));
    }

    /// Whether a live object is ours to change. If not, that is reported.
    pub(crate) fn may_change(&mut self, area: Area, live: &Object) -> bool {
        let controller = live.owners().iter().find(|owner| owner["controller"].is_true());
        let holds_data = [kinds::SECRET, kinds::CONFIG_MAP].contains(live.kind());
        let (cause, advice) = match controller {
            _ if live.is_terminating() => {
                let holders = live.finalizers().collect::<Vec<_>>().join(", ");
                (format!("is being deleted, and is held by {holders}"), "save any data in it, then stop what uses it")
            }
            _ if self.site.owns(live) => return true,
            Some(owner) => {
                let cause = format!("is controlled by another {} named {}", owner["kind"].str(), owner["name"].str());
                (cause, "remove that object or its owner reference, or give the Pulp another name")
            }
            None if holds_data && live.label(PULP_LABEL) != Some(self.site.name) => {
                ("was made by someone else".into(), "remove it, or label it pulp_cr=NAME to have it overwritten")
            }
            None => return true,
        };
        self.blocked(area, live.key(), &cause, advice);
        false
    }

    /// Makes an object look like `desired`. Returns it if it already does.
    pub(crate) fn ensure(&mut self, area: Area, desired: Object, reason: &str) -> Step<Option<&'a Object>> {
        self.ensure_keeping(area, desired, &[], reason)
    }

    /// Like [`ensure`](Self::ensure), but these fields of a live object's spec stay as they are.
    pub(crate) fn ensure_keeping(
        &mut self,
        area: Area,
        desired: Object,
        kept: &[&str],
        reason: &str,
    ) -> Step<Option<&'a Object>> {
        let Some(live) = self.site.find(desired.key())? else {
            self.write(area, Some(Action::create(desired, reason)));
            return Ok(None);
        };
        let edit = |json: &mut Json| {
            conform(json, &desired);
            kept.iter().for_each(|field| json["spec"][*field] = live["spec"][*field].clone());
        };
        Ok((self.may_change(area, live) && self.write(area, Action::update(live, reason, edit))).then_some(live))
    }

    /// Deletes an object if it is there and the Pulp owns it. True if there is none.
    pub(crate) fn remove(&mut self, key: &Key, reason: &str) -> Step<bool> {
        Ok(self.site.find(key)?.is_none_or(|live| self.discard(live, reason)))
    }

    pub(crate) fn discard(&mut self, live: &Object, reason: &str) -> bool {
        !self.site.owns(live) || self.write(None, Action::delete(live, Propagation::Background, reason))
    }

    /// Takes the Pulp's owner reference off an object that has to outlive it.
    pub(crate) fn disown(&self, object: &mut Json) {
        remove_owner(object, self.site.pulp);
    }
}
