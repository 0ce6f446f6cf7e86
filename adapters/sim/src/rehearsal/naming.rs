//! Finding the object that a command line names.

use evenkeel_core::prelude::*;

use super::{Gap, Named, Rehearsal};
use crate::api::KindRules;

impl Rehearsal<'_> {
    /// The object that a user means, or the gap that it would be in. The error is a mistake.
    pub(super) fn find(&mut self, named: &Named) -> Result<Result<Key, Gap>, String> {
        let (kind, namespace, name) = match named.path.split('/').collect::<Vec<_>>()[..] {
            [kind, name] => (kind, named.namespace.as_deref(), name),
            [kind, namespace, name] => (kind, Some(namespace), name),
            _ => return Err(format!("{:?} should be like KIND/NAME or KIND/NAMESPACE/NAME", named.path)),
        };
        let spelled_out = self.offered.kind_called(kind).map(|rules| Text::from(rules.kind.name()));
        let kind = spelled_out.as_deref().unwrap_or(kind);
        let mut server = crate::systems::server_for(&self.systems);
        if server.resolve(kind).is_err() {
            let dumped = self.dump.kinds_called(kind.split('.').next().unwrap_or_default());
            dumped.into_iter().for_each(|kind| server.serve(KindRules::custom(kind)));
        }
        let rules = server
            .resolve(kind)
            .map_err(|error| format!("{error}: the dump has none, and no controller in use reads it"))?;
        let namespace = namespace.filter(|_| rules.namespaced);
        let (wanted, scope) = (rules.kind.key(namespace.unwrap_or_default(), name), namespace.unwrap_or_default());
        self.require([Source::within(rules.kind.clone(), scope)].into_iter());
        let fits =
            |key: &&Key| key.kind == rules.kind && key.name == name && namespace.is_none_or(|it| key.namespace == it);
        match self.selection.objects.keys().filter(fits).collect::<Vec<_>>()[..] {
            [only] => Ok(Ok(only.clone())),
            [] if self.selection.coverage.would_show(&wanted) => Err(format!("the dump has no {wanted}")),
            [] => Ok(Err(Gap::uncollected(&Source::only(&wanted)))),
            [first, second, ..] => Err(format!("there is {first} and {second}: say which namespace")),
        }
    }
}
