use crate::model::Json;

/// Adds a finalizer to an object, once and last.
pub fn add_finalizer(object: &mut Json, name: &str) {
    if !(*object)["metadata"]["finalizers"].items().iter().any(|finalizer| *finalizer == name) {
        object["metadata"]["finalizers"].items_mut().push(name.into());
    }
}

/// Drops the finalizers of an object that `keep` refuses. The rest stay in order.
pub fn retain_finalizers(object: &mut Json, keep: impl Fn(&str) -> bool) {
    let present = (*object)["metadata"]["finalizers"].items();
    let kept: Json = present.iter().filter(|finalizer| keep(finalizer.str())).cloned().collect();
    if kept.items().len() != present.len() {
        object["metadata"].set_or_omit("finalizers", kept);
    }
}
