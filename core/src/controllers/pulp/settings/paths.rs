//! The two URL paths that custom settings can move, and that probes and proxies have to follow.

use super::custom_settings;
use crate::controllers::pulp::halt::{Halt, Step};
use crate::controllers::pulp::python;
use crate::controllers::pulp::site::Site;

pub(super) const API_ROOT: &str = "/pulp/";

pub(crate) struct Paths {
    /// Where version 3 of the API is.
    pub(crate) api: String,
    pub(crate) content: String,
}

impl Paths {
    pub(crate) fn of(site: &Site<'_>) -> Step<Self> {
        let (field, settings) = match custom_settings(site)? {
            Some(custom) => (custom.field, &custom.object["data"]),
            None => ("pulp_settings", &site.spec.pulp_settings),
        };
        // Of two spellings of a name, the one assigned later counts.
        let setting = |name: &str| settings.fields().iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name));
        let path = |name: &str, default: &str| {
            let path = setting(name).map_or(default, |(_, value)| value.str().trim().trim_matches(['"', '\'']));
            let is_plain =
                path.starts_with('/') && path.chars().all(|c| c.is_ascii_alphanumeric() || "/-._~".contains(c));
            let cause = || format!("{name} must be a path in quotes, of letters, digits and /-._~, like {default:?}");
            if is_plain { Ok(path.to_owned()) } else { Err(Halt::invalid(field, cause())) }
        };
        let has_domains =
            setting("domain_enabled").is_some_and(|(_, on)| on.is_true() || python::truth(on.str()) == Some(true));
        let content =
            path("content_path_prefix", if has_domains { "/pulp/content/default/" } else { "/pulp/content/" })?;
        let api = path("api_root", API_ROOT)? + "api/v3/";
        if ["/", "/auth/login/", &api].contains(&content.as_str()) {
            return Err(Halt::invalid(field, "content_path_prefix is a path that the API uses"));
        }
        Ok(Self { api, content })
    }

    pub(crate) fn status(&self) -> String {
        format!("{}status/", self.api)
    }
}
