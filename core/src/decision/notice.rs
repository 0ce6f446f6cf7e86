use crate::model::{Key, Object, Text};

/// A Kubernetes Event. It is sent when there is nothing better to do, merged with others of its object and reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// The object that it is about. The Event goes in this key's namespace, or else in `default`.
    pub regarding: Key,
    /// That object's UID, if known. `kubectl describe` finds Events by it.
    pub uid: Text,
    /// Whether its type is `Warning` rather than `Normal`.
    pub warning: bool,
    /// One word in upper camel case.
    pub reason: Text,
    /// What happened. It must hold no secret value.
    pub message: Text,
}

impl Notice {
    /// A `Normal` Event about an object.
    pub fn normal(regarding: &Object, reason: impl Into<Text>, message: impl Into<Text>) -> Self {
        let (reason, message) = (reason.into(), message.into());
        Self { regarding: regarding.key().clone(), uid: regarding.uid().into(), warning: false, reason, message }
    }

    /// A `Warning` Event about an object.
    pub fn warning(regarding: &Object, reason: impl Into<Text>, message: impl Into<Text>) -> Self {
        Self { warning: true, ..Self::normal(regarding, reason, message) }
    }
}
