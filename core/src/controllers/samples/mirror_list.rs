//! The ConfigMap that tells the admin of a disconnected cluster which images to mirror.

use super::names::*;
use super::shipped::Shipped;
use super::sources::own_config_maps;
use super::views::ConfigView;
use crate::prelude::*;

pub(super) fn decide(observed: &Observed<'_>) -> Decision {
    let facts = observed.facts();
    let Some(Ok(config)) = observed.only(&config_key())?.map(Object::view::<ConfigView>) else { return Ok(Vec::new()) };
    let in_effect = if config.status.architectures.is_empty() { &config.spec } else { &config.status };
    let Ok(shipped) = Shipped::of(facts, &in_effect.architectures_on(facts)) else { return Ok(Vec::new()) };
    let streams =
        shipped.all().filter(|sample| *sample.kind() == IMAGE_STREAM && !sample.name().starts_with("jenkins"));
    let images: Json = streams.flat_map(images_of).collect();
    let fill = |json: &mut Json| {
        json["metadata"]["annotations"][VERSION_ANNOTATION] = facts.release.clone().into();
        json.set_or_omit("data", images);
    };
    let reason = format!("it lists the images of release {} for mirroring", facts.release);
    Ok(match observed.read(&own_config_maps())?.get(OPERATOR_NAMESPACE, MIRROR_LIST) {
        Some(live) => Action::update(live, reason, fill).into_iter().collect(),
        None => vec![Action::create(Object::named(mirror_list_key(), Json::Null).edited(fill), reason)],
    })
}

fn images_of(stream: &Object) -> impl Iterator<Item = (String, Json)> {
    let tags = stream["spec"]["tags"].items().iter().filter(|tag| tag["from"]["kind"] == "DockerImage");
    tags.map(|tag| (format!("{}_{}", stream.name(), tag["name"].str()), tag["from"]["name"].text().into()))
}
