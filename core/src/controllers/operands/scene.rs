//! Reading the cluster, whether one namespace is watched, several or all.

use super::hold::{Held, Hold};
use super::names::is_key_prefix;
use super::sources;
use crate::prelude::*;

/// What one decision looks at.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub(super) observed: &'a Observed<'a>,
    pub(super) now: Time,
    /// One empty name for all.
    pub(super) watched: &'a [Text],
}

impl<'a> Scene<'a> {
    /// The namespace of the sources that cover this one.
    pub(super) fn scope(self, namespace: &str) -> Option<&'a str> {
        self.watched.iter().map(Text::as_str).find(|watched| watched.is_empty() || *watched == namespace)
    }

    pub(super) fn watches(self, namespace: &str) -> bool {
        self.scope(namespace).is_some()
    }

    /// The source of a kind that covers a namespace. It may cover others too.
    pub(super) fn covering(self, kind: &Kind, namespace: &str) -> Held<Objects<'a>> {
        let scope = self.scope(namespace).ok_or_else(|| {
            Hold::failed(&kinds::NAMESPACE.cluster_key(namespace), format!("namespace {namespace} is not watched"))
                .advising("add it to the operator's WATCH_NAMESPACE")
        })?;
        Ok(self.observed.read(&sources::of(kind, scope))?)
    }

    pub(super) fn get(self, key: &Key) -> Held<Option<&'a Object>> {
        Ok(self.covering(&key.kind, &key.namespace)?.get(&key.namespace, &key.name))
    }

    pub(super) fn get_ignoring_status(self, key: &Key) -> Held<Option<&'a Object>> {
        Ok(self.covering(&key.kind, &key.namespace)?.get_ignoring_status(&key.namespace, &key.name))
    }

    /// The sources of a kind in every watched namespace, but for those that have [lapsed](Hold::has_lapsed).
    pub(super) fn everywhere(self, kind: &Kind) -> Held<Vec<(&'a str, Objects<'a>)>> {
        let read = |scope: &'a Text| Ok((scope.as_str(), self.covering(kind, scope)?));
        self.watched.iter().map(read).filter(|read| !read.as_ref().is_err_and(Hold::has_lapsed)).collect()
    }

    /// What an index has under a value, in order of namespace and name.
    pub(super) fn find(
        self,
        kind: &Kind,
        index: Index,
        value: Text,
    ) -> Held<impl Iterator<Item = &'a Object> + use<'a>> {
        Ok(self.everywhere(kind)?.into_iter().flat_map(move |(_, objects)| objects.indexed(index, &value)))
    }

    /// Like [`find`](Self::find), for a reader that need not be woken when only a status changes.
    pub(super) fn find_ignoring_status(
        self,
        kind: &Kind,
        index: Index,
        value: Text,
    ) -> Held<impl Iterator<Item = &'a Object> + use<'a>> {
        let sources = self.everywhere(kind)?.into_iter();
        Ok(sources.flat_map(move |(_, objects)| objects.indexed_ignoring_status(index, &value)))
    }

    /// An object of any kind, in any namespace, as a user named it.
    pub(super) fn peek(self, key: &Key) -> Held<Option<&'a Object>> {
        check_name(key)?;
        let (kind, scope) = (&key.kind, self.scope(&key.namespace));
        if sources::is_data(kind) {
            let labelled = if scope.is_some() { self.get(key)? } else { None };
            return labelled.map_or_else(|| Ok(self.observed.only(key)?), |object| Ok(Some(object)));
        }
        // A custom kind has few objects, so one watch serves every namespace. Kubernetes' own kinds have many.
        let namespace = scope.filter(|_| sources::is_custom(kind)).unwrap_or(&key.namespace);
        let objects = self.observed.read(&sources::whole(kind, namespace))?;
        Ok(objects.get(&key.namespace, &key.name).or_else(|| objects.get("", &key.name)))
    }

    /// Like [`peek`](Self::peek), but what cannot exist or is out of reach for good counts as gone.
    pub(super) fn peek_for_removal(self, key: &Key) -> Held<Option<&'a Object>> {
        self.peek(key).or_else(|hold| if hold.is_unreadable() && !hold.has_lapsed() { Err(hold) } else { Ok(None) })
    }

    /// Why a write that is still wanted has not landed.
    pub(super) fn refusal(self, key: &Key, verb: Verb, sensitive: bool) -> Option<Hold> {
        let failure = self.observed.attempt(key, verb)?.failure.as_ref()?;
        let name = match verb {
            Verb::Create => "create",
            Verb::Update | Verb::UpdateStatus => "update",
            Verb::Delete => "delete",
        };
        // A write that changed nothing was accepted: the server has its own way to store what was asked for.
        (!failure.error.is_no_effect())
            .then(|| Hold::refused(key, name, failure, sensitive || key.kind == kinds::SECRET))
    }
}

/// Users' text becomes part of a URL, so it has to be a name and nothing more.
pub(super) fn check_name(key: &Key) -> Held<()> {
    let is_word =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_name = !key.name.trim_matches('.').is_empty()
        && key.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._:".contains(&byte));
    let (kind, api_version) = (&key.kind, key.kind.api_version());
    let fields = [
        (
            "apiVersion",
            &*api_version,
            is_word(kind.version()) && (kind.group().is_empty() || is_key_prefix(kind.group())),
        ),
        ("kind", kind.name(), is_word(kind.name())),
        ("namespace", &*key.namespace, is_word(&key.namespace)),
        ("name", &*key.name, is_name),
    ];
    match fields.into_iter().find(|(.., is_valid)| !is_valid) {
        None => Ok(()),
        Some((field, "", _)) => Err(Hold::failed(key, format!("{key} has no {field}"))),
        Some((field, value, _)) => Err(Hold::failed(key, format!("{key}: {value:?} is not a valid {field}"))),
    }
}
