use crate::model::{Json, Object};

/// An entry for `ownerReferences` that lets the garbage collector delete the holder once all its owners are gone.
pub fn owner_reference(owner: &Object) -> Json {
    let meta = &owner["metadata"];
    [("apiVersion", &owner["apiVersion"]), ("kind", &owner["kind"]), ("name", &meta["name"]), ("uid", &meta["uid"])]
        .into_iter()
        .map(|(field, value)| (field, value.clone()))
        .collect()
}

/// An [`owner_reference`] for the one owner that controls the holder.
pub fn controller_reference(owner: &Object) -> Json {
    let mut reference = owner_reference(owner);
    reference["controller"] = true.into();
    reference["blockOwnerDeletion"] = true.into();
    reference
}

/// Takes an owner's reference off an object that has to outlive it.
pub fn remove_owner(object: &mut Json, owner: &Object) {
    let references = (*object)["metadata"]["ownerReferences"].items().iter();
    let others: Json = references.filter(|reference| reference["uid"] != owner.uid()).cloned().collect();
    object["metadata"].set_or_omit("ownerReferences", others);
}
