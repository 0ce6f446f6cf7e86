//! Writing Python.

use std::fmt::Write;

use crate::prelude::*;

/// A string literal, in ASCII, that Python reads back as exactly this text.
pub(super) fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            ' '..='~' => literal.push(character),
            _ => drop(write!(literal, "\\U{:08x}", u32::from(character))),
        }
    }
    literal + "\""
}

/// A JSON value as a literal.
pub(super) fn literal(value: &Json) -> String {
    expression(value, &string)
}

/// A JSON value, with each string value written by `write_string`.
pub(super) fn expression(value: &Json, write_string: &dyn Fn(&str) -> String) -> String {
    let inner = |value| expression(value, write_string);
    match value {
        Json::Null => "None".into(),
        Json::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Json::Number(number) => number.to_string(),
        Json::String(text) => write_string(text),
        Json::Array(items) => format!("[{}]", items.iter().map(inner).collect::<Vec<_>>().join(", ")),
        Json::Object(_) => {
            let entries = value.fields().iter().map(|(name, value)| format!("{}: {}", string(name), inner(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Whether a name can be assigned to once it is in upper case, which no keyword is.
pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A truth value as people write it.
pub(super) fn truth(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "t" | "1" => Some(true),
        "false" | "f" | "0" => Some(false),
        _ => None,
    }
}
