//! The order of channels.

use std::sync::LazyLock;

use regex_lite::Regex;

static VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bv?(\d+)(?:\.(\d+))?(?:\.(\d+))?\b").expect("a valid pattern"));

/// The version in a channel's name, missing parts as 0, and then the name to break ties.
fn rank(channel: &str) -> ([u64; 3], &str) {
    let found = VERSION.captures(channel);
    let part = |at| found.as_ref()?.get(at).map(|digits| digits.as_str().parse().unwrap_or(u64::MAX));
    ([1, 2, 3].map(|at| part(at).unwrap_or_default()), channel)
}

pub(super) fn lowest<'a>(channels: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    channels.into_iter().min_by_key(|channel| rank(channel))
}

pub(super) fn highest<'a>(channels: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    channels.into_iter().max_by_key(|channel| rank(channel))
}
