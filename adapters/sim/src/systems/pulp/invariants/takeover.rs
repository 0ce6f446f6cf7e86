//! Taking over a settled installation disturbs nothing.

use std::collections::BTreeSet;

use super::*;

/// Says of a Pulp that the Go operator had settled it. Nothing in a cluster tells that for sure.
const SETTLED: &str = "sim.evenkeel.dev/settled-by-go";

#[derive(Clone, Default)]
pub(super) struct Takeover {
    settled: BTreeSet<Key>,
    /// The versions of the changes that someone other than the operator has made since.
    interference: BTreeSet<u128>,
}

impl Invariant for Takeover {
    fn changed(&mut self, change: &Change) {
        let object = change.object();
        if object.annotation(SETTLED).is_some() {
            self.settled.insert(object.key().clone());
        }
        // A settled Pulp has all that it refers to, so a new object is nothing to it.
        let is_harmless = change
            .old
            .as_ref()
            .is_none_or(|old| change.new.as_ref().is_some_and(|new| old.same_apart_from_status(new)));
        if !(self.settled.is_empty() || is_harmless || [kinds::POD, kinds::EVENT].contains(object.kind())) {
            self.interference.insert(change.version);
        }
    }

    fn landed(&mut self, change: &Change, _: &ApiServer) -> Verdict {
        self.interference.remove(&change.version);
        Ok(())
    }

    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        if !(self.interference.is_empty() && self.settled.contains(&decided.event.subject)) {
            return Ok(());
        }
        let is_gentle = match (decided.write.before(), &decided.after) {
            (Some(before), Some(after)) => before["spec"]["template"] == after["spec"]["template"],
            _ => false,
        };
        require(is_gentle, "a takeover creates nothing, deletes nothing and changes no pod template")
    }
}
