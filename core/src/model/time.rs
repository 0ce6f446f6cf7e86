use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};

use super::Json;

/// A moment, always handed in from outside the core.
pub type Time = DateTime<Utc>;
/// A span of time.
pub type Duration = TimeDelta;

/// A time as Kubernetes stores it: RFC 3339, in whole seconds.
pub fn timestamp(time: Time) -> Json {
    time.to_rfc3339_opts(SecondsFormat::Secs, true).into()
}

/// Reads a stored time; anything else is `None`.
pub fn parse_time(value: &Json) -> Option<Time> {
    DateTime::parse_from_rfc3339(value.as_str()?).ok().map(|time| time.to_utc())
}
