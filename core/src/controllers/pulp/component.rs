//! The parts of an installation.

/// A set of pods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Component {
    Api,
    Content,
    Worker,
    Web,
    Database,
    Cache,
}

impl Component {
    /// Those that run Pulp's own image.
    pub(crate) const SERVERS: [Self; 3] = [Self::Api, Self::Content, Self::Worker];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Api => "api",
            Self::Content => "content",
            Self::Worker => "worker",
            Self::Web => "web",
            Self::Database => "database",
            Self::Cache => "cache",
        }
    }

    /// What follows the Pulp's name in the name of its workload.
    pub(crate) fn suffix(self) -> &'static str {
        if self == Self::Cache { "redis" } else { self.name() }
    }

    pub(crate) fn area(self) -> Area {
        match self {
            Self::Api | Self::Cache => Area::Api,
            Self::Content => Area::Content,
            Self::Worker => Area::Worker,
            Self::Web => Area::Web,
            Self::Database => Area::Database,
        }
    }
}

/// What has a `Ready` condition of its own. The variants are spelled as in reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Area {
    Api,
    Content,
    Worker,
    Web,
    Database,
    Ingress,
    Route,
}
