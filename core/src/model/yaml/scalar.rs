//! What an unquoted word means to Kubernetes, whose rules are neither quite YAML 1.1 nor 1.2.

use crate::model::Json;

pub(super) fn resolve(word: &str) -> Json {
    match word {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        _ => number(word).unwrap_or_else(|| word.into()),
    }
}

fn number(word: &str) -> Option<Json> {
    if !word.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let word = word.replace('_', "");
    let unsigned = word.trim_prefix(['+', '-']).to_ascii_lowercase();
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
    let (digits, radix) = prefixes.iter().find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, *radix)))?;
    match u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')) {
        Some(size) if word.starts_with('-') => 0_i64.checked_sub_unsigned(size).map(Json::from),
        Some(size) => Some(size.into()),
        None => word.parse().ok().and_then(Json::float),
    }
}
