//! No secret value in a status or an Event.

use std::collections::BTreeSet;

use evenkeel_core::prelude::*;
use foldhash::HashMap;

use super::{Invariant, Verdict, require};
use crate::api::{ApiServer, Change};

/// The first bytes of a value. A shorter value could be any word.
type Opening = [u8; 8];

/// Looks in the operator's Events and statuses for every value that a Secret has had, encoded or not.
#[derive(Clone)]
pub(crate) struct Discretion {
    kinds: Vec<Kind>,
    is_secret: fn(&str, &str) -> bool,
    secrets: HashMap<Opening, BTreeSet<Text>>,
}

impl Discretion {
    /// For the statuses of these kinds. `is_secret` is given each key of a Secret, and its stored value.
    pub(crate) fn new(kinds: &[Kind], is_secret: fn(&str, &str) -> bool) -> Self {
        Self { kinds: kinds.to_vec(), is_secret, secrets: HashMap::default() }
    }

    /// One pass over the text, however many Secrets there are.
    fn secrets_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let openings = text.as_bytes().array_windows().filter_map(|opening: &Opening| self.secrets.get(opening));
        openings.flatten().map(Text::as_str).filter(|secret| text.contains(secret))
    }
}

impl Invariant for Discretion {
    fn changed(&mut self, change: &Change) {
        let data = change.new.iter().filter(|it| *it.kind() == kinds::SECRET).flat_map(|it| it["data"].fields());
        for (_, stored) in data.filter(|(key, stored)| (self.is_secret)(key, stored.str())) {
            for secret in [stored.text(), secret_text(stored.str()).map_or_default(Text::from)] {
                if let Some(opening) = secret.as_bytes().first_chunk() {
                    self.secrets.entry(*opening).or_default().insert(secret);
                }
            }
        }
    }

    fn landed(&mut self, change: &Change, server: &ApiServer) -> Verdict {
        let object = change.object();
        let shown = match object.kind() {
            _ if self.secrets.is_empty() => return Ok(()),
            kind if *kind == kinds::EVENT => object["message"].to_string(),
            kind if self.kinds.contains(kind) => object["status"].to_string(),
            _ => return Ok(()),
        };
        // A Secret may also hold what is public already, such as the name of its cluster or of its operator.
        let is_public = |value: &str| {
            object["spec"].to_string().contains(value) || server.objects().any(|other| other.name().contains(value))
        };
        require(self.secrets_in(&shown).all(is_public), "no status or Event shows a secret value")
    }
}
