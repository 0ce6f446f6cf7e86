use std::collections::BTreeSet;

use evenkeel_core::prelude::*;

use crate::actors::{Cluster, Stage};
use crate::api::{ApiServer, Change, KindRules};

/// The API server as one party meets it during one step: what they change is kept, with their reasons.
pub(super) struct Desk<'a> {
    pub(super) server: &'a mut ApiServer,
    pub(super) broken: BTreeSet<Text>,
    pub(super) now: Time,
    pub(super) changes: Vec<(Change, Text)>,
}

impl Cluster for Desk<'_> {
    fn execute(&mut self, call: &Call, reason: &str) -> Result<Reply, ApiError> {
        if let Call::Create(request) = call
            && let Some(handle) = self.server.rules(request.kind())?.call
        {
            let (broken, now) = (self.broken.clone(), self.now);
            return handle(&mut Stage::new(self, &broken, now), request).map(|()| Reply::Object(request.clone()));
        }
        let result = self.server.execute(call, self.now);
        self.changes.extend(self.server.take_changes().into_iter().map(|change| (change, reason.into())));
        result
    }

    fn kinds(&self) -> Vec<&KindRules> {
        self.server.kinds().collect()
    }

    fn rules(&self, kind: &Kind) -> Option<&KindRules> {
        self.server.rules(kind).ok().map(|rules| &**rules)
    }
}
