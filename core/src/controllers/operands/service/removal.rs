//! Removing what a service made, once its last claim is released.

use super::apply::{example_key, operands};
use super::usage::{is_an_instance, is_in_use};
use crate::controllers::operands::hold::Held;
use crate::controllers::operands::names::*;
use crate::controllers::operands::progress::Progress;
use crate::controllers::operands::scene::Scene;
use crate::controllers::operands::views::{self, examples, is_kept, is_owned};
use crate::prelude::*;

/// Removes the shared operands, and after them the extra resources. `is_last_user` says that no other claim on the
/// Subscription could have come through the config's namespace.
pub(in super::super) fn remove_service<'a>(
    scene: Scene<'a>,
    config_key: &Key,
    [config_name, operand]: [&str; 2],
    subscription: &Object,
    is_last_user: bool,
) -> Held<Progress<'a>> {
    let csv = scene.get(&CSV.key(subscription.namespace(), subscription["status"]["installedCSV"].text()))?;
    let config = scene.get_ignoring_status(config_key)?;
    let service = config.and_then(|config| views::service(config, config_name, operand));
    let custom_resources: Vec<Key> = match (service, csv) {
        (Some(service), Some(csv)) => operands(service, csv).unwrap_or_default().into_iter().map(|it| it.key).collect(),
        // With the config gone, the examples are the only record of what it may have made.
        (None, Some(csv)) if config.is_none() && is_last_user => {
            examples(csv).iter().flat_map(Json::items).map(|it| example_key(it, &config_key.namespace)).collect()
        }
        _ => Vec::new(),
    };
    let resources = service.into_iter().flat_map(|service| service.resources()).map(|(key, _)| key).collect();
    let (mut progress, reason) = (Progress::default(), format!("no request wants {operand} any longer"));
    for stage in [custom_resources, resources] {
        for key in stage {
            let Some(object) = progress.note(scene.peek_for_removal(&key)).flatten() else { continue };
            if is_owned(object)
                && !is_kept(object)
                && !is_an_instance(scene, &key)
                && !is_in_use(scene, config_key, &key)?
            {
                progress.delete(scene, object, &reason);
            }
        }
        if !progress.is_done() {
            break;
        }
    }
    Ok(progress)
}
