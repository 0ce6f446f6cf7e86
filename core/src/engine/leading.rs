//! Whether this process may write.

use super::{Candidacy, Election, Engine, Outgoing, Output, SubjectId};
use crate::decision::{Action, Effect, Event};
use crate::model::{Key, Time, kinds};

/// On what terms a process writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Always: it is the only one.
    #[default]
    Sole,
    /// For each controller, while it holds that controller's Lease.
    Candidate(Candidacy),
    /// Never. It tells what it would write.
    DryRun,
}

impl Engine {
    /// Sets the role of an engine that has not been polled yet.
    pub fn in_role(mut self, role: Role) -> Self {
        if let Role::Candidate(candidacy) = &role {
            for controller in &self.setup.controllers {
                let name = candidacy.lease_name.clone().unwrap_or_else(|| controller.lease());
                let lease = kinds::LEASE.key(candidacy.namespace.clone(), name);
                if !self.elections.iter().any(|election| election.lease == lease) {
                    self.elections.push(Election::new(lease.clone(), candidacy.identity.clone()));
                }
                let shared = self.elections.iter_mut().filter(|election| election.lease == lease);
                shared.for_each(|election| election.controllers.push(controller.name()));
            }
        }
        Self { role, ..self }
    }

    /// The Lease that a controller needs, if this process stands for any.
    pub fn lease_of(&self, controller: &str) -> Option<&Key> {
        self.election_of(controller).map(|election| &election.lease)
    }

    /// Whether it may write for a controller.
    pub fn leads(&self, controller: &str, now: Time) -> bool {
        self.election_of(controller).map_or(self.role == Role::Sole, |election| election.is_won(now))
    }

    /// Stops writing for good and hands its Leases back. Keep polling until it [has resigned](Self::has_resigned).
    pub fn resign(&mut self, now: Time) {
        self.elections.iter_mut().for_each(|election| election.resign(now));
    }

    /// Whether it holds no Lease and will claim none.
    pub fn has_resigned(&self) -> bool {
        self.elections.iter().all(Election::is_over)
    }

    fn election_of(&self, controller: &str) -> Option<&Election> {
        self.elections.iter().find(|election| election.controllers.contains(&controller))
    }

    /// Lease requests skip the queue: a busy leader must not lose its Lease for being busy.
    pub(super) fn campaign(&mut self, now: Time) {
        for election in &mut self.elections {
            if election.announced != election.is_won(now) {
                election.announced = !election.announced;
                self.outputs.push_back(Output::Leading(election.lease.clone(), election.announced));
                self.subjects.wake_all();
            }
            if let Some((id, request)) = election.poll(now, || self.flights.next_id()) {
                let reason = "only the holder of the Lease may write".into();
                self.outputs.push_back(Output::Send(Outgoing { id, request, controller: "election", reason }));
            }
        }
    }

    /// Tells of the writes that it has not told of yet, and returns the actions that change nothing.
    pub(super) fn withhold(&mut self, id: SubjectId, event: &Event, actions: &[Action]) -> Vec<Action> {
        let is_harmless = |action: &Action| match &action.effect {
            Effect::Write(_) => false,
            Effect::Ask(ask) => ask.question.is_read_only(),
            Effect::Wait(_) => true,
        };
        let (harmless, withheld): (Vec<Action>, Vec<Action>) = actions.iter().cloned().partition(is_harmless);
        let Some(subject) = self.subjects.get_mut(id) else { return harmless };
        // A decision that a source cut short has not changed its mind about the rest.
        let is_partial = actions.iter().any(|action| matches!(action.wait(), Some(crate::decision::Wait::Source(_))));
        let told = if is_partial { subject.withheld.clone() } else { std::mem::take(&mut subject.withheld) };
        for action in withheld {
            let line = action.to_string();
            if !told.contains(&line) {
                self.outputs.push_back(Output::Withheld(event.clone(), action));
            }
            subject.withheld.insert(line);
        }
        harmless
    }
}
