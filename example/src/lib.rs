//! Publishes the text of each Banner as a ConfigMap in namespace `public`, for as long as the Banner exists.

use std::sync::Arc;

use evenkeel_core::prelude::*;

/// What users write.
pub const BANNER: Kind = Kind::new("example.com", "v1", "Banner");
/// An owner reference cannot cross namespaces, so a finalizer has to do the cleaning up.
pub const FINALIZER: &str = "example.com/unpublish";

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Banner {
    spec: Spec,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Spec {
    /// What to show.
    text: String,
}

struct Banners;

/// The controller, under the name that `--controllers` and scenarios use.
pub fn bundle() -> Bundle {
    Bundle { name: "banners", controllers: vec![Arc::new(Banners)] }
}

fn pages() -> Source {
    Source::within(kinds::CONFIG_MAP, "public")
}

impl Controller for Banners {
    fn name(&self) -> &'static str {
        "banners"
    }

    fn watches(&self, _: &Facts) -> Vec<Source> {
        vec![Source::all(BANNER), pages()]
    }

    fn subjects(&self, object: &Object) -> Vec<Key> {
        Vec::from_iter((*object.kind() == BANNER).then(|| object.key().clone()))
    }

    fn decide(&self, observed: &Observed<'_>, event: &Event) -> Decision {
        let Key { namespace, name, .. } = &event.subject;
        let Some(banner) = observed.read(&Source::all(BANNER))?.get(namespace, name) else { return Ok(Vec::new()) };
        let key = kinds::CONFIG_MAP.key("public", format!("{namespace}.{name}"));
        let page = observed.read(&pages())?.get("public", &key.name);
        Ok(if banner.is_terminating() { unpublish(banner, page) } else { Vec::from_iter(publish(banner, key, page)) })
    }

    fn access(&self, _: &Facts) -> Vec<Access> {
        vec![
            Access::to(&["patch"], BANNER, ""),
            Access::to(&["create", "patch", "delete"], kinds::CONFIG_MAP, "public"),
        ]
    }

    fn definitions(&self) -> Vec<Definition> {
        vec![Definition::of::<Banner>(BANNER)]
    }
}

fn publish(banner: &Object, key: Key, page: Option<&Object>) -> Option<Action> {
    if !banner.has_finalizer(FINALIZER) {
        return Action::update(banner, "its page will need cleaning up", |json| add_finalizer(json, FINALIZER));
    }
    match banner.view::<Banner>() {
        Ok(view) => ensure(page, Object::named(key, json!({"data": {"text": view.spec.text}})), "it shows the banner"),
        Err(error) => Some(Action::wait_for(banner.key().clone(), error.to_string())),
    }
}

fn unpublish(banner: &Object, page: Option<&Object>) -> Vec<Action> {
    let delete = page.and_then(|page| Action::delete(page, Propagation::Background, "its banner is going"));
    let release = Action::update(banner, "its page is gone", |json| retain_finalizers(json, |name| name != FINALIZER));
    Vec::from_iter(if page.is_some() { delete } else { release })
}
