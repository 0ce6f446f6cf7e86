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
