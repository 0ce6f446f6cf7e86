use crate::model::{Call, Json, Key, Object, Part, Propagation, Recipe};

/// A change to one object. Each form but creation is guarded by the version that was observed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// The object to create, or the one that was observed.
    object: Object,
    change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Change {
    Create(Vec<Recipe>),
    Update(Json),
    UpdateStatus(Json),
    Delete(Propagation),
}

/// The forms of write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    /// Creates the object.
    Create,
    /// Patches it outside its status.
    Update,
    /// Patches its status.
    UpdateStatus,
    /// Deletes it.
    Delete,
}

impl Write {
    pub(super) fn create(object: Object, recipes: Vec<Recipe>) -> Self {
        Self { object, change: Change::Create(recipes) }
    }

    pub(super) fn update(observed: &Object, edit: impl FnOnce(&mut Json)) -> Option<Self> {
        let mut edited = observed.json().clone();
        edit(&mut edited);
        Some(Self { object: observed.clone(), change: Change::Update(observed.patch_to(&edited)?) })
    }

    pub(super) fn update_status(observed: &Object, edit: impl FnOnce(&mut Json)) -> Option<Self> {
        let mut status = observed["status"].clone();
        edit(&mut status);
        let patch = [("status", observed["status"].patch_to(&status)?)].into_iter().collect();
        Some(Self { object: observed.clone(), change: Change::UpdateStatus(patch) })
    }

    pub(super) fn delete(observed: &Object, propagation: Propagation) -> Self {
        Self { object: observed.clone(), change: Change::Delete(propagation) }
    }

    /// The object written.
    pub fn key(&self) -> &Key {
        self.object.key()
    }

    /// The form of write.
    pub fn verb(&self) -> Verb {
        match self.change {
            Change::Create(_) => Verb::Create,
            Change::Update(_) => Verb::Update,
            Change::UpdateStatus(_) => Verb::UpdateStatus,
            Change::Delete(_) => Verb::Delete,
        }
    }

    /// The object as the decision saw it; `None` for a creation.
    pub fn before(&self) -> Option<&Object> {
        (self.verb() != Verb::Create).then_some(&self.object)
    }

    /// The object as the decision wants it; `None` for a deletion.
    pub fn after(&self) -> Option<Object> {
        match &self.change {
            Change::Create(_) => Some(self.object.clone()),
            Change::Update(patch) | Change::UpdateStatus(patch) => Some(self.object.edited(|json| json.merge(patch))),
            Change::Delete(_) => None,
        }
    }

    /// The request that makes this write.
    pub fn call(&self) -> Call {
        let key = self.key().clone();
        let guarded = |part, patch: &Json| {
            let mut patch = patch.clone();
            patch["metadata"]["resourceVersion"] = self.object["metadata"]["resourceVersion"].text().into();
            Call::Patch { key: key.clone(), part, patch }
        };
        match &self.change {
            Change::Create(recipes) if recipes.is_empty() => Call::Create(self.object.clone()),
            Change::Create(recipes) => Call::Generate(self.object.clone(), recipes.clone()),
            Change::Update(patch) => guarded(Part::Main, patch),
            Change::UpdateStatus(patch) => guarded(Part::Status, patch),
            Change::Delete(propagation) => {
                let guard = Some((self.object.uid().into(), self.object.version()));
                Call::Delete { key, guard, propagation: *propagation }
            }
        }
    }
}
