use std::fmt;

use super::{Json, Key, Object, Recipe, Source, Text};

/// One request to an API server, real or simulated.
///
/// Controllers cannot make these: their [`Write`](crate::decision::Write)s become the guarded forms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Call {
    /// Reads one object.
    Get(Key),
    /// Reads a set of objects, as they are now.
    List(Source),
    /// Creates an object.
    Create(Object),
    /// Creates a Secret, once whoever executes the call has [filled](Recipe::fill) the recipes in.
    Generate(Object, Vec<Recipe>),
    /// Applies a merge patch. A `metadata.resourceVersion` in it is a precondition.
    Patch {
        /// The object.
        key: Key,
        /// Which endpoint takes the patch.
        part: Part,
        /// The change.
        patch: Json,
    },
    /// Deletes an object.
    Delete {
        /// The object.
        key: Key,
        /// The UID and version that it must have.
        guard: Option<(Text, u128)>,
        /// What becomes of its dependents.
        propagation: Propagation,
    },
}

/// The endpoint that a patch goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The object itself.
    Main,
    /// Its `status` subresource.
    Status,
    /// A Namespace's `finalize` subresource, which only the namespace controller uses.
    Finalize,
}

/// What becomes of a deleted object's dependents. The variants are spelled as on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Propagation {
    /// They are deleted after it.
    Background,
    /// They are deleted before it.
    Foreground,
    /// They stay.
    Orphan,
}

/// What a request that succeeded brings back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The object as it is now stored.
    Object(Object),
    /// The object no longer exists.
    Gone,
    /// A set of objects.
    List(Listing),
    /// What a command printed.
    Text(Text),
    /// Nothing but success.
    Done,
}

/// A set of objects at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The objects.
    pub objects: Vec<Object>,
    /// The version from which a watch gives every later change.
    pub version: u128,
}

impl Call {
    /// The object that this call may change; `None` for a read.
    pub fn written(&self) -> Option<&Key> {
        match self {
            Self::Get(_) | Self::List(_) => None,
            Self::Create(object) | Self::Generate(object, _) => Some(object.key()),
            Self::Patch { key, .. } | Self::Delete { key, .. } => Some(key),
        }
    }

    /// The type of object that it is about.
    pub fn kind(&self) -> &super::Kind {
        match self {
            Self::List(source) => &source.kind,
            Self::Create(object) | Self::Generate(object, _) => object.kind(),
            Self::Get(key) | Self::Patch { key, .. } | Self::Delete { key, .. } => &key.kind,
        }
    }
}

/// The verb and the name, never the content.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Get(key) => write!(f, "get {key}"),
            Self::List(source) => write!(f, "list {source}"),
            Self::Create(object) | Self::Generate(object, _) => write!(f, "create {}", object.key()),
            Self::Patch { key, part: Part::Main, .. } => write!(f, "update {key}"),
            Self::Patch { key, part: Part::Status, .. } => write!(f, "update status of {key}"),
            Self::Patch { key, part: Part::Finalize, .. } => write!(f, "finalize {key}"),
            Self::Delete { key, .. } => write!(f, "delete {key}"),
        }
    }
}

impl Reply {
    /// What a write's reply means: an object that nothing holds any longer is gone, though the reply shows it.
    pub fn after_write(object: Object) -> Self {
        if object.is_released() { Self::Gone } else { Self::Object(object) }
    }

    /// The object, if the reply is one.
    pub fn object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// The objects of a list; none for any other reply.
    pub fn objects(&self) -> &[Object] {
        if let Self::List(listing) = self { &listing.objects } else { &[] }
    }
}
