//! Stored data stays, and stays readable.

use std::collections::BTreeMap;

use super::*;

#[derive(Clone, Default)]
pub(super) struct Data {
    /// Those whose database has run, with the image that it last ran.
    databases: BTreeMap<Installation, Text>,
    /// Those that have rows under a field key.
    encrypted: BTreeMap<Installation, Text>,
}

fn size(claim: &Json) -> Option<Quantity> {
    Quantity::parse(&claim["spec"]["resources"]["requests"]["storage"])
}

impl Invariant for Data {
    fn changed(&mut self, change: &Change) {
        let object = change.object();
        match (object.kind().name(), pods::component(object), &change.new) {
            ("Pod", "database", Some(pod)) if pods::phase(pod) == "Running" => {
                self.databases.insert(installation(pod), pods::image(pod).into());
            }
            ("Job", "migration", Some(job)) if job.condition_is_true("Complete") => {
                self.encrypted
                    .insert(installation(job), job.owners().first().map_or_default(|pulp| pulp["uid"].text()));
            }
            ("PersistentVolumeClaim", "database", None) => drop(self.databases.remove(&installation(object))),
            _ => {}
        }
    }

    fn decided(&mut self, decided: &Decided<'_>) -> Verdict {
        let Some(pulp) = subject(decided) else { return Ok(()) };
        let (key, before, after) = (decided.write.key(), decided.write.before(), decided.after.as_ref());
        let last_image = self.databases.get(&installation(pulp));
        match (key.kind.name(), before, after) {
            ("Secret", ..) if *key == part(pulp, kinds::SECRET, "server") => Ok(()),
            ("Secret", Some(before), after) => require(
                after.is_some_and(|after| after["data"] == before["data"]),
                "the data of a source Secret never changes",
            ),
            ("Secret", None, _) if decided.server.get(key).is_none() => {
                let named = pulp["spec"]["db_fields_encryption_secret"].as_str();
                let is_field_key = named.map_or(key.name.ends_with("-db-fields-encryption"), |named| key.name == named);
                // Of an external database that served an earlier Pulp of this name, the cluster shows no trace.
                let has_rows = self
                    .encrypted
                    .get(&installation(pulp))
                    .is_some_and(|uid| uid == pulp.uid() || last_image.is_some());
                let is_in_use = match is_field_key {
                    true => has_rows,
                    false => key.name.ends_with("-postgres-configuration") && last_image.is_some(),
                };
                require(!is_in_use, "a field key or database password that has been in use is never generated again")
            }
            ("PersistentVolumeClaim" | "StatefulSet", _, None) => {
                require(false, "no claim and no database is ever deleted")
            }
            ("PersistentVolumeClaim", Some(before), Some(after)) => {
                require(size(after) >= size(before), "no claim shrinks")
            }
            ("StatefulSet", before, Some(after)) => database_write(pulp, before, after, last_image),
            _ => Ok(()),
        }
    }
}

fn database_write(pulp: &Object, before: Option<&Object>, after: &Object, last_image: Option<&Text>) -> Verdict {
    let container = |set: &Object| set["spec"]["template"]["spec"]["containers"][0].clone();
    let (asked, new) = (&pulp["spec"]["database"], container(after));
    let old_image = before.map(|before| container(before)["image"].text()).or(last_image.cloned());
    let is_asked_for = new["image"] == asked["postgres_image"] || old_image.is_none_or(|old| new["image"].str() == old);
    require(is_asked_for, "the database's image changes only when the spec says so")?;
    let data_path = asked["postgres_data_path"].as_str().unwrap_or("/var/lib/postgresql/data/pgdata");
    let (folder, sub_path) = (new["volumeMounts"][0]["mountPath"].str(), new["volumeMounts"][0]["subPath"].str());
    let is_in_place =
        std::path::Path::new(data_path).parent().is_some_and(|parent| parent == folder && parent.ends_with(sub_path));
    require(is_in_place && !sub_path.is_empty(), "the database's data stays mounted where the spec puts it")
}
