//! Kubernetes' dialect of JSONPath, on top of the standard one.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json_path::JsonPath;

use super::compare::plain;
use crate::prelude::*;

/// The parser recurses, and backtracks at each level, so nesting is bounded.
const MOST_FILTERS_AND_GROUPS: usize = 8;

/// A quoted string, or a field name after its dots. In the dialect a name may hold dashes, slashes and `\.`.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'|\d\.\d+\s*\)|(\.\.?)((?:\\\.|[\w/-])+)"#).expect("a valid pattern"));

fn standard(path: &str) -> String {
    let bracketed = |token: &Captures<'_>| match (token.get(1), token.get(2)) {
        (Some(dots), Some(name)) => {
            format!("{}['{}']", if dots.len() == 2 { ".." } else { "" }, name.as_str().replace('\\', ""))
        }
        _ => token[0].to_owned(),
    };
    format!("${}", TOKEN.replace_all(path, bracketed))
}

/// Joins the pieces between the `+` signs, of which those that start with a dot are paths. Empty if one finds nothing.
pub(super) fn evaluate(expression: &str, object: &Json) -> Result<String, String> {
    let document = serde_json::to_value(object).map_err(|error| error.to_string())?;
    let mut joined = String::new();
    for piece in expression.split('+') {
        if !piece.starts_with('.') || piece.len() == 1 {
            joined.push_str(piece);
            continue;
        }
        if piece.matches(['?', '(']).count() > MOST_FILTERS_AND_GROUPS {
            return Err(format!("path {piece:?} has too many filters"));
        }
        let path = JsonPath::parse(&standard(piece)).map_err(|error| format!("path {piece:?}: {}", error.message()))?;
        let found: Vec<String> = path.query(&document).iter().map(|value| plain(&Json::of(value))).collect();
        if found.is_empty() {
            return Ok(String::new());
        }
        joined.push_str(&found.join(" "));
    }
    Ok(joined)
}
