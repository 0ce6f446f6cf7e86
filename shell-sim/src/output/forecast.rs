//! A plan: the verdict first, then whatever could hurt, then the rest.

use std::collections::BTreeSet;
use std::io::{self, Write};

use evenkeel_core::prelude::*;
use evenkeel_sim::rehearsal::{Gap, Hazard, Plan, Rehearsal};
use evenkeel_sim::scenario::Ending;
use serde::Serialize;

use super::{BOLD, DIM, Detail, Findings, RED, Story, Told, plain, write_gaps, write_list};

#[derive(Serialize)]
pub(crate) struct Forecast {
    #[serde(flatten)]
    pub(crate) story: Story,
    controllers: Vec<&'static str>,
    destructive: Vec<Hazard>,
    gaps: Vec<Gap>,
    unverified: BTreeSet<Key>,
    assumptions: Vec<String>,
    notes: Vec<String>,
    exploration: Option<Findings>,
    #[serde(skip)]
    pub(crate) shows_diffs: bool,
}

impl Forecast {
    pub(crate) fn of(rehearsal: &Rehearsal<'_>, plan: &Plan, notes: Vec<String>, detail: Detail) -> Self {
        let controllers: Vec<&str> = rehearsal.systems.iter().map(|system| system.bundle.name).collect();
        let mut story = Story::of(&format!("Plan for {}", controllers.join(", ")), &plan.outcome, detail);
        story.verdict = plan.ending;
        story.changes.iter_mut().for_each(|change| change.uncertain = plan.uncertain.contains(&change.key));
        // With a gap, nearly everything unfinished is only waiting for what is missing.
        if !plan.gaps.is_empty() {
            story.unfinished.clear();
        }
        let (destructive, gaps, unverified) = (plan.hazards.clone(), plan.gaps.clone(), plan.unverified.clone());
        Self {
            story,
            controllers,
            destructive,
            gaps,
            unverified,
            assumptions: plan.assumptions.clone(),
            notes,
            exploration: None,
            shows_diffs: false,
        }
    }

    pub(crate) fn add_exploration(&mut self, findings: Findings) {
        if !findings.failures.is_empty() {
            self.story.verdict = Ending::Violation;
        }
        self.exploration = Some(findings);
    }
}

impl Told for Forecast {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.story.write_verdict(out)?;
        write_gaps(out, &self.gaps)?;
        if self.gaps.iter().any(|gap| gap.is_in_snapshots) && !self.controllers.is_empty() {
            writeln!(
                out,
                "  or every object at once: evenkeel-operator snapshot --controllers {} > snapshot.json",
                self.controllers.join(",")
            )?;
        }
        writeln!(out, "\n{BOLD}Destructive or disruptive:{BOLD:#} {}", self.destructive.len())?;
        for Hazard { hazard, key, reason } in &self.destructive {
            writeln!(out, "  {RED}{hazard}:{RED:#} {}  {DIM}({}){DIM:#}", plain(key), plain(reason))?;
        }
        writeln!(out, "\n{BOLD}Changes:{BOLD:#} {}", self.story.changes.len())?;
        for change in &self.story.changes {
            change.write_text(out)?;
            if self.shows_diffs {
                change.write_diff(out)?;
            }
        }
        write_list(out, "Made from redacted Secret values, so not fully checked", &Vec::from_iter(&self.unverified))?;
        write_list(out, "Assumed", &self.assumptions)?;
        write_list(out, "About the dump", &self.notes)?;
        self.exploration.iter().try_for_each(|findings| writeln!(out).and_then(|()| findings.write_text(out)))
    }
}
