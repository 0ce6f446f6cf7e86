//! What a search found, each failure told as a short story.

use std::io::{self, Write};

use evenkeel_sim::explore::{Explorer, Finding};
use serde::Serialize;

use super::story::{Line, Sort};
use super::{BOLD, DIM, Detail, GREEN, RED, Story, Told, plain};

/// How many lines of a timeline are shown after each fault, and before its end.
const CONTEXT: usize = 4;

#[derive(Serialize)]
pub(crate) struct Findings {
    pub(crate) title: String,
    pub(crate) runs: u64,
    pub(crate) failures: Vec<FailedRun>,
}

#[derive(Serialize)]
pub(crate) struct FailedRun {
    rule: String,
    detail: String,
    faults: Vec<String>,
    /// Where it was saved for `replay`.
    file: Option<String>,
    story: Story,
}

impl FailedRun {
    pub(crate) fn of(explorer: &Explorer<'_>, finding: &Finding, file: Option<String>, detail: Detail) -> Self {
        let (outcome, verdict) = explorer.replay(&finding.choices);
        Self {
            rule: finding.violation.rule.to_string(),
            detail: finding.violation.detail.clone(),
            faults: finding.choices.faults.iter().map(|(_, fault)| fault.to_string()).collect(),
            file,
            story: Story::of("", &outcome, detail).judged(&verdict),
        }
    }

    /// The faults with what led to and followed each, and the end.
    fn excerpt(&self) -> impl Iterator<Item = Option<&Line>> {
        let lines = &self.story.timeline;
        let is_near_fault = move |at: usize| {
            lines[at.saturating_sub(CONTEXT)..lines.len().min(at + 2)].iter().any(|line| line.sort == Sort::Fault)
        };
        let is_shown = move |at: usize| at + CONTEXT >= lines.len() || is_near_fault(at);
        (0..lines.len())
            .filter(move |at| is_shown(*at) || *at == 0 || is_shown(at - 1))
            .map(move |at| is_shown(at).then(|| &lines[at]))
    }
}

impl Told for Findings {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for failure in &self.failures {
            writeln!(out, "{RED}Broken promise:{RED:#} {BOLD}{}{BOLD:#}", plain(&failure.rule))?;
            writeln!(out, "It takes {} of the faults tried.", failure.faults.len())?;
            for line in failure.excerpt() {
                match line {
                    Some(line) => line.write_text(out)?,
                    None => writeln!(out, "{DIM}       ...{DIM:#}")?,
                }
            }
            writeln!(
                out,
                "In the end: {}",
                plain(if failure.detail.is_empty() { &failure.rule } else { &failure.detail })
            )?;
            failure
                .file
                .iter()
                .try_for_each(|file| writeln!(out, "To see every step: evenkeel replay {}", plain(file)))?;
            writeln!(out)?;
        }
        match self.failures.len() {
            0 => writeln!(out, "{GREEN}No promise was broken{GREEN:#} in {} runs.", self.runs),
            broken => writeln!(out, "{RED}Promises broken: {broken}{RED:#}, in {} runs.", self.runs),
        }
    }
}
