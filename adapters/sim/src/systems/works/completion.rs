//! Which detaches must have finished once a hub is at rest.

use evenkeel_core::controllers::works::names::*;
use evenkeel_core::prelude::*;

use super::addon_manager::is_hook_finalizer;
use super::invariants::is_forced;
use super::{host_of, is_accepted, is_hosted};
use crate::api::ApiServer;
use crate::check::{Invariant, Rest, Verdict, require};

#[derive(Clone)]
pub(super) struct Completion;

impl Invariant for Completion {
    /// Each cluster is judged on its own, so one that is rightly stuck excuses no other.
    fn at_rest(&self, rest: &Rest<'_>) -> Verdict {
        // An operator that is refused, or cannot see, promises nothing.
        let is_hindered = |object: &&Object| rest.engine.failure(object.key()).is_some_and(Failure::is_standing);
        if rest.engine.unsynced().next().is_some() {
            return Ok(());
        }
        for cluster in rest.server.list(&CLUSTER, "").filter(|cluster| cluster.is_terminating()) {
            let left = leftovers(rest.server, cluster);
            if (left.is_empty() && !cluster.has_finalizer(FINALIZER)) || left.iter().chain([&cluster]).any(is_hindered)
            {
                continue;
            }
            let is_hosting = |object: &&Object| object.finalizers().any(|name| HOSTING_FINALIZERS.contains(&name));
            let needs_nobody = is_forced(cluster) && !is_hosted(cluster) && !left.iter().any(is_hosting);
            let can_finish = rest.healthy && rest.timers_ran_out && is_served(rest.server, cluster, &left);
            require(!needs_nobody, "a forced detach completes without any agent")
                .and(require(!can_finish, "with fair actors and no guests, every detach completes"))
                .map_err(|violation| violation.about(cluster.key()))?;
        }
        Ok(())
    }
}

fn leftovers<'a>(server: &'a ApiServer, cluster: &'a Object) -> Vec<&'a Object> {
    let name = cluster.name();
    let on_host = host_of(cluster).into_iter().flat_map(|host| server.list(&WORK, host));
    let here = server.list(&ADDON, name).chain(server.list(&WORK, name)).chain(server.get(&role_binding_key(name)));
    here.chain(on_host.filter(|work| work.label(HOSTED_LABEL) == Some(name))).collect()
}

/// Whether there is no guest, and everything left is held only by someone who is there to let it go.
fn is_served(server: &ApiServer, cluster: &Object, left: &[&Object]) -> bool {
    let has_agent = |cluster: &Object| {
        is_accepted(cluster)
            && cluster.condition_is_true(CLUSTER_AVAILABLE)
            && server.get(&role_binding_key(cluster.name())).is_some()
    };
    let is_guests = |work: &&Object| {
        let guest = work.label(HOSTED_LABEL).filter(|guest| *guest != cluster.name());
        guest.is_some_and(|guest| server.get(&CLUSTER.cluster_key(guest)).is_some())
    };
    let is_modelled =
        |name: &str| name == AGENT_FINALIZER || is_hook_finalizer(name) || HOSTING_FINALIZERS.contains(&name);
    (is_forced(cluster) || has_agent(cluster))
        && host_of(cluster).and_then(|host| server.get(&CLUSTER.cluster_key(host))).is_none_or(has_agent)
        && !left.iter().any(is_guests)
        && left.iter().all(|object| object.finalizers().all(is_modelled))
}
