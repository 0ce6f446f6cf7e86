//! Telling whether contents have changed.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::names::HANDLED_LABEL;
use crate::prelude::*;

/// 16 hex digits.
pub(super) fn digest(value: &Json) -> Text {
    smol_str::format_smolstr!("{:016x}", stable_hash(&value.to_string()))
}

/// Whether the Go operator marked a Secret's present contents as dealt with. Its mark is FNV-1a over Go's own
/// printout of the data.
pub(super) fn was_handled_by_go(secret: &Object) -> bool {
    let entry = |(key, value): &(Text, Json)| {
        let bytes = BASE64_STANDARD.decode(value.str()).unwrap_or_default();
        format!("{key}:[{}]", bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(" "))
    };
    secret.label(HANDLED_LABEL).is_some_and(|mark| {
        let entries: Vec<String> = secret["data"].fields().iter().map(entry).collect();
        let printout = format!("(map[string][]uint8)map[{}]", entries.join(" "));
        let hash =
            printout.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        u32::from_str_radix(mark, 16) == Ok(hash)
    })
}
