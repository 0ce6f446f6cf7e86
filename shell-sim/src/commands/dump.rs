//! What `plan` and `why` share: opening a dump, and saying how it was read.

use anyhow::{Context, Result, anyhow, ensure};
use evenkeel_core::model::Kind;
use evenkeel_files::{Dump, read_content};
use evenkeel_sim::rehearsal::{Gap, Proposal, Rehearsal};
use evenkeel_sim::systems::System;
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli;

pub(super) fn open(arguments: &cli::Cluster) -> Result<Dump> {
    let spinner =
        ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{spinner} read {bytes} of manifests")?);
    let dump = Dump::open(&arguments.dumps, &|bytes| spinner.inc(bytes));
    spinner.finish_and_clear();
    Ok(dump?)
}

/// A proposal that changes nothing but the operator.
pub(super) fn proposal(arguments: &cli::Cluster) -> Result<Proposal> {
    let content = arguments.content.as_deref().map(read_content).transpose().context("--content")?;
    if let Some(error) = content.iter().flat_map(|content| content.errors()).next() {
        return Err(anyhow!("--content: {error}"));
    }
    let is_empty = content.as_ref().is_some_and(|content| content.objects().next().is_none());
    ensure!(!is_empty, "--content: it has no ARCHITECTURE/**/imagestreams or templates with a file in it");
    Ok(Proposal {
        controllers: arguments.controllers.clone(),
        release: arguments.release.as_deref().map(Into::into),
        content,
        variables: arguments.set.iter().cloned().collect(),
        at: arguments.at,
        ..Proposal::default()
    })
}

/// The gap in a dump that is about none of the controllers.
pub(super) fn nothing_of_ours(known: &[System]) -> Gap {
    let roots: Vec<String> = known
        .iter()
        .flat_map(|system| &system.roots)
        .map(|kind| format!("{}.{}", kind.plural(), kind.group()))
        .collect();
    let names: Vec<&str> = known.iter().map(|system| system.bundle.name).collect();
    Gap {
        is_in_snapshots: true,
        missing: format!("any of {}", roots.join(", ")),
        remedy: format!("evenkeel-operator snapshot --controllers {} > snapshot.json", names.join(",")),
    }
}

pub(super) fn notes(dump: &Dump, rehearsal: &Rehearsal<'_>) -> Vec<String> {
    let selection = &rehearsal.selection;
    let broken = selection.broken.iter().map(|error| format!("cannot read {error}"));
    let disagreeing =
        selection.disagreeing.iter().map(|key| format!("{key} was collected in several versions; the newest is used"));
    let skipped = (dump.skipped > 0).then(|| format!("{} files are not manifests, and were skipped", dump.skipped));
    let is_root = |kind: &&Kind| rehearsal.systems.iter().any(|system| system.roots.contains(kind));
    let unserved = selection.snapshots.iter().flat_map(|snapshot| &snapshot.unserved).filter(is_root);
    let unserved =
        unserved.map(|kind| format!("the cluster does not serve {kind:?}, so the operator would wait for its CRD"));
    unserved.chain(broken).chain(disagreeing).chain(skipped).collect()
}
