//! Jobs run one at a time, no image runs ahead of its migration, and every input is applied in the end.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

#[derive(Clone, Default)]
pub(super) struct Jobs {
    migrated: BTreeSet<(Installation, Text)>,
    /// One of these is unfinished again only if a meddler has re-created it.
    finished: BTreeSet<Key>,
    /// A hash of the admin password that the database has.
    admin_passwords: BTreeMap<Installation, Json>,
}

impl Invariant for Jobs {
    fn changed(&mut self, change: &Change) {
        let Some(object) = &change.new else { return };
        match (object.kind().name(), pods::component(object)) {
            ("Pulp", _) if pods::is_restored(change) || object["spec"]["disable_migrations"].is_true() => {
                self.migrated.insert((installation(object), object["status"]["image"].text()));
            }
            ("Job", task) if pods::is_finished(object) => {
                self.finished.insert(object.key().clone());
                if task == "migration" && object.condition_is_true("Complete") {
                    self.migrated.insert((installation(object), pods::image(&object["spec"]["template"]).into()));
                }
            }
            ("Pod", "reset-admin-password")
                if pods::phase(object) == "Succeeded"
                    && change.old.as_ref().is_some_and(|old| pods::phase(old) == "Running") =>
            {
                let files = pods::started_with(object).unwrap_or_default();
                self.admin_passwords.insert(installation(object), files["admin-password"].clone());
            }
            _ => {}
        }
    }

    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        let pulp = subject(decided).filter(|pulp| !pulp["spec"]["disable_migrations"].is_true());
        let (Some(pulp), Some(before), Some(after)) = (pulp, decided.write.before(), &decided.after) else {
            return Ok(());
        };
        let is_safe = |old: &str, new: &str| old == new || self.migrated.contains(&(installation(pulp), new.into()));
        if *after.kind() == PULP {
            let [old, new] = [before, after].map(|pulp| pulp["status"]["image"].str());
            return require(is_safe(old, new), "status.image names only a migrated image");
        }
        let [old, new] = [before, after].map(|deployment| pods::image(&deployment["spec"]["template"]));
        // Under `Recreate` the old pods are meant to stop first, and the init container holds the new ones.
        let is_held = !runs_pulp(after) || after["spec"]["strategy"]["type"] == "Recreate";
        require(is_held || is_safe(old, new), "no new image is rolled out before its migration has completed")
    }

    fn landed(&mut self, change: &Change, server: &ApiServer) -> Verdict {
        let job = change.object();
        if *job.kind() != kinds::JOB || change.old.is_some() || job.label(PULP_LABEL).is_none() {
            return Ok(());
        }
        let is_sibling = |other: &&Object| {
            other.key() != job.key() && other.owners() == job.owners() && pods::component(other) == pods::component(job)
        };
        let place = |job: &Object| job.annotation(JOB_SEQUENCE).and_then(|place| place.parse::<u64>().ok());
        server.list(&kinds::JOB, job.namespace()).filter(is_sibling).try_for_each(|other| {
            require(self.finished.contains(other.key()), "a Pulp has at most one unfinished Job of a kind")?;
            let repeats = place(other).map(|place| place + 1) == place(job)
                && other.annotation(JOB_INPUT) == job.annotation(JOB_INPUT);
            require(
                !(repeats && other.condition_is_true("Complete")),
                "no Job repeats what the last one has just applied",
            )
        })
    }

    fn at_rest(&self, rest: &Rest<'_>) -> Verdict {
        managed(rest).filter(|pulp| is_finished(pulp)).try_for_each(|pulp| {
            let secret =
                rest.server.get(&kinds::SECRET.key(pulp.namespace(), pulp["spec"]["admin_password_secret"].text()));
            let wanted = secret.map(|secret| Json::from(pods::hash(&secret["data"]["password"])));
            let applied = self.admin_passwords.get(&installation(pulp));
            require(
                applied.is_none() || applied == wanted.as_ref(),
                "a new admin password is applied, or reported as not",
            )
        })
    }
}
