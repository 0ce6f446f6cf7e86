//! Available, Progressing and Degraded. There are no grace periods: the alerts have their own.

use crate::controllers::samples::names::*;
use crate::controllers::samples::{content_folder, failing_streams, is_installed, is_registry_inaccessible};
use crate::prelude::*;

pub(super) fn of(observed: &Observed<'_>, config: &Object, reported: &Object) -> Result<[Condition; 3], Unavailable> {
    if let Some((reason, message)) = overriding_reason(config, reported) {
        let truths = [("Available", true), ("Progressing", config.is_terminating()), ("Degraded", false)];
        return Ok(truths.map(|(kind, holds)| Condition::new(kind, holds).because(&*reason, &*message)));
    }
    let release = &observed.facts().release;
    let degraded = degraded(config, release);
    Ok([available(config, release), progressing(observed, config, &degraded)?, degraded])
}

/// The most telling of the three, in a few words.
pub(super) fn summary([_, progressing, degraded]: &[Condition; 3]) -> Text {
    let telling = if degraded.status == Truth::True { degraded } else { progressing };
    if telling.message.is_empty() { telling.reason.clone() } else { telling.message.clone() }
}

/// The states in which nothing is expected of the samples, and so nothing is wrong.
fn overriding_reason(config: &Object, reported: &Object) -> Option<(String, String)> {
    let status = &config["status"];
    let unknown_architecture =
        config["spec"]["architectures"][0].as_str().is_some_and(|name| content_folder(name).is_none());
    let reason = match status["managementState"].str() {
        _ if config.is_terminating() => "DeletionInProgress",
        _ if unknown_architecture && status["architectures"].is_empty() => "UnsupportHWArchitecture",
        _ if is_registry_inaccessible(config, Some(reported)) => INACCESSIBLE_REASON,
        state @ ("Removed" | "Unmanaged") => {
            let version = status["version"].str();
            let message = format!(
                "Samples installation was previously successful at {version} but the samples operator is now {state}"
            );
            return Some((format!("Currently{state}"), message));
        }
        _ => return None,
    };
    Some((reason.into(), String::new()))
}

fn degraded(config: &Object, release: &str) -> Condition {
    let conditions = &config["status"]["conditions"];
    if let Some(invalid) = config.condition(CONFIGURATION_VALID).filter(|condition| condition["status"] == "False") {
        let message = format!("Samples installation in error at {release}: {}", invalid["message"].str());
        return Condition::new("Degraded", true).because("InvalidConfiguration", message);
    }
    let Some(unknown) = conditions.find("status", "Unknown") else { return Condition::new("Degraded", false) };
    let messages =
        conditions.items().iter().map(|condition| condition["message"].str()).filter(|message| !message.is_empty());
    Condition::new("Degraded", true)
        .because(unknown["reason"].text(), messages.flat_map(|message| [message, ";"]).collect::<String>())
}

fn available(config: &Object, release: &str) -> Condition {
    if is_installed(config) {
        let version = config["status"]["version"].as_str().filter(|version| !version.is_empty()).unwrap_or(release);
        return Condition::new("Available", true).because("", format!("Samples installation successful at {version}"));
    }
    let message = config.condition(SAMPLES_EXIST).map_or_default(|condition| condition["message"].text());
    Condition::new("Available", false).because("SampleUpsertsPending", message)
}

fn progressing(observed: &Observed<'_>, config: &Object, degraded: &Condition) -> Result<Condition, Unavailable> {
    let (release, version) = (&observed.facts().release, config["status"]["version"].str());
    let busy = |message: String| Ok(Condition::new("Progressing", true).because("", message));
    if degraded.status == Truth::True {
        return busy(format!("Samples installation in error at {release}: {}", degraded.reason));
    }
    if config.condition_is_true(REMOVE_PENDING) {
        return busy(format!("Deleting samples at {release}"));
    }
    if !config.condition_is_true(SAMPLES_EXIST) || version != release {
        return busy(format!("Samples processing to {release}"));
    }
    let idle = Condition::new("Progressing", false);
    let Some(errors) = config.condition(IMPORT_ERRORS_EXIST).filter(|condition| condition["status"] == "True") else {
        return Ok(idle.because("", format!("Samples installation successful at {version}")));
    };
    let streams = failing_streams(observed)?.join(",");
    let time = parse_time(&errors["lastUpdateTime"]).unwrap_or_default().format("%F %T +0000 UTC");
    let message = format!(
        "Samples installed at {version}, with image import failures for these imagestreams: {streams}; last import attempt {time}"
    );
    Ok(idle.because("FailedImageImports", message))
}
