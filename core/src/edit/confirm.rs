use crate::decision::{Action, Ask, Observed};
use crate::model::{Duration, Reply, Time};

/// How long the cache gets to catch up with a live read that contradicted it.
const ASK_AGAIN_AFTER: Duration = Duration::seconds(5);

/// Checks past the cache something that the cache says, before a step that cannot be undone.
///
/// `None` once a live read satisfies `holds`; until then, the action that leads to one. An object that is not found
/// is shown to `holds` as [`Reply::Gone`].
pub fn confirm(
    observed: &Observed<'_>,
    ask: Ask,
    now: Time,
    reason: &str,
    holds: impl Fn(&Reply) -> bool,
) -> Option<Action> {
    let Some(answer) = observed.answer(&ask) else { return Some(Action::ask(ask, reason)) };
    let reply = match &answer.result {
        Ok(reply) => reply,
        Err(failure) if failure.error.is_not_found() => &Reply::Gone,
        Err(_) => return Some(Action::ask(ask, reason)),
    };
    match answer.at + ASK_AGAIN_AFTER {
        _ if holds(reply) => None,
        again if now < again => Some(Action::wait_until(again, format!("{reason}: the server is ahead of the watch"))),
        _ => Some(Action::ask(ask, reason)),
    }
}
