use anyhow::{Context, Error, Result};
use evenkeel_core::model::Object;
use evenkeel_files::read_manifests;
use evenkeel_sim::explore::Search;
use evenkeel_sim::rehearsal::{Named, Proposal, Rehearsal};
use evenkeel_sim::scenario::Ending;
use evenkeel_sim::systems::System;

use super::dump;
use crate::output::{Detail, FailedRun, Findings, Forecast, Report};
use crate::{Status, cli};

pub(crate) fn plan(arguments: &cli::Plan, systems: &[System]) -> Result<Report> {
    let applied: Vec<Vec<Object>> =
        arguments.apply.iter().map(|path| read_manifests(path)).collect::<Result<_, _>>().context("--apply")?;
    let namespace = &arguments.cluster.namespace;
    let proposal = Proposal {
        apply: applied.concat(),
        namespace: namespace.clone(),
        delete: arguments
            .delete
            .iter()
            .map(|path| Named { path: path.clone(), namespace: namespace.clone() })
            .collect(),
        without: arguments.without.clone(),
        ..dump::proposal(&arguments.cluster)?
    };
    let opened = dump::open(&arguments.cluster)?;
    let mut rehearsal = Rehearsal::new(&opened, systems, &proposal).map_err(Error::msg)?;
    let mut plan = rehearsal.plan().map_err(Error::msg)?;
    if rehearsal.systems.is_empty() {
        (plan.ending, plan.gaps) = (Ending::CannotTell, vec![dump::nothing_of_ours(systems)]);
    }
    let detail = Detail { diffs: arguments.diff || arguments.report.report.is_some() };
    let mut notes = dump::notes(&opened, &rehearsal);
    notes.extend(
        arguments.explore.filter(|_| !plan.gaps.is_empty()).map(|_| "with gaps, it is not played under faults".into()),
    );
    let mut forecast = Forecast::of(&rehearsal, &plan, notes, detail);
    forecast.shows_diffs = arguments.diff;
    if let Some(runs) = arguments.explore.filter(|_| plan.gaps.is_empty()) {
        let explorer = rehearsal.explorer(&plan);
        let exploration = super::explore::with_progress(
            &explorer,
            &Search { single_faults: true, seeds: 1..runs.saturating_add(1) },
        )?;
        let failures =
            exploration.findings.iter().map(|finding| FailedRun::of(&explorer, finding, None, detail)).collect();
        forecast.add_exploration(Findings { title: String::new(), runs: exploration.runs, failures });
    }
    let status = match forecast.story.verdict {
        _ if arguments.fail_on_destructive && !plan.hazards.is_empty() => Status::Problem,
        Ending::Converges => Status::Well,
        Ending::CannotTell => Status::CannotTell,
        Ending::Stuck | Ending::Violation => Status::Problem,
    };
    Ok(Report::new(status, forecast))
}
