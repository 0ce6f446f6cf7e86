//! A glance at a file, much quicker than parsing it. It may see too much, but never too little.

use std::collections::BTreeSet;

use evenkeel_core::model::Text;
use memchr::memmem;

pub(super) struct Mentions {
    /// Every value of a field called `kind`, with and without a final `List`.
    pub(super) kinds: BTreeSet<Text>,
    /// Every value of a field called `namespace`.
    pub(super) namespaces: BTreeSet<Text>,
    pub(super) snapshot: bool,
}

impl Mentions {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let text = crate::decode(bytes);
        let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
        let kinds = values_of("kind", bytes);
        Self {
            kinds: kinds.iter().flat_map(|kind| [*kind, kind.trim_suffix("List")]).map(Text::from).collect(),
            namespaces: values_of("namespace", bytes).into_iter().map(Text::from).collect(),
            snapshot: kinds.contains("List") && memmem::find(bytes, b"evenkeel-snapshot/").is_some(),
        }
    }
}

fn values_of<'a>(field: &str, bytes: &'a [u8]) -> BTreeSet<&'a str> {
    let past_quotes = |bytes: &'a [u8]| {
        &bytes[bytes.iter().take_while(|byte| byte.is_ascii_whitespace() || b"\"'".contains(byte)).count()..]
    };
    let value = |at: usize| {
        let rest = past_quotes(past_quotes(&bytes[at + field.len()..]).strip_prefix(b":")?);
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'-').count();
        std::str::from_utf8(&rest[..length]).ok().filter(|word| !word.is_empty())
    };
    memmem::find_iter(bytes, field).filter_map(value).collect()
}
