//! Children vanish when their Pulp does, and the watches can tell of the children first.

use super::site::Site;
use super::status::finished_type;
use crate::prelude::*;

/// What has to come before these actions, if they create something for a Pulp that may have been deleted.
pub(super) fn check(site: &Site<'_>, actions: &[Action]) -> Option<Action> {
    let writes = actions.iter().filter_map(Action::write);
    let created: Vec<&str> =
        writes.filter(|write| write.verb() == Verb::Create).map(|write| write.key().name.as_str()).collect();
    let (pulp, observed) = (site.pulp, site.observed);
    // An installation makes many objects, and its status reports show soon enough if the Pulp has gone.
    let is_in_doubt = || {
        pulp.condition_is_true(&finished_type(pulp))
            || observed.failure(pulp.key()).is_some_and(|it| it.error.is_stale())
    };
    if created.is_empty() || !is_in_doubt() {
        return None;
    }
    let is_live = |reply: &Reply| reply.object().is_some_and(|live| live.uid() == pulp.uid() && !live.is_terminating());
    confirm(
        observed,
        Question::Get(pulp.key().clone()).on(created.join(" ")),
        site.now,
        "confirm that the Pulp still exists",
        is_live,
    )
}
