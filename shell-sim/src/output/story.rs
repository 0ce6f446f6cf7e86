//! One run: what happened, what it came to, and the verdict.

use std::io::{self, Write};

use evenkeel_core::prelude::*;
use evenkeel_sim::check::Verdict;
use evenkeel_sim::scenario::{Ending, Outcome, Problem};
use evenkeel_sim::world::{Entry, Happening, NetChange};
use serde::Serialize;
use similar::TextDiff;

use super::{BOLD, DIM, Detail, GREEN, RED, Told, YELLOW, plain};

/// More of these would push what is destructive off the screen.
const MOST_UNFINISHED: usize = 10;

#[derive(Serialize)]
pub(crate) struct Story {
    pub(crate) title: String,
    pub(crate) verdict: Ending,
    /// What went wrong, a sentence each.
    pub(crate) problems: Vec<String>,
    pub(crate) unfinished: Vec<Unfinished>,
    pub(crate) changes: Vec<Changed>,
    pub(crate) timeline: Vec<Line>,
}

#[derive(Serialize)]
pub(crate) struct Unfinished {
    subject: String,
    action: String,
    reason: Text,
    /// Why the action is failing.
    error: Option<Text>,
    advice: Option<Text>,
}

#[derive(Serialize)]
pub(crate) struct Changed {
    pub(crate) op: &'static str,
    #[serde(flatten)]
    pub(crate) key: Key,
    pub(crate) actor: &'static str,
    pub(crate) reason: Text,
    /// Whether it depends on a redacted value.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) uncertain: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Line {
    /// Since the run began.
    milliseconds: i64,
    actor: &'static str,
    pub(super) sort: Sort,
    text: String,
    reason: Text,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Sort {
    Step,
    Change,
    Request,
    Failure,
    Fault,
}

impl Story {
    pub(crate) fn of(title: &str, outcome: &Outcome, detail: Detail) -> Self {
        let timeline = outcome.world.timeline();
        let start = timeline.entries.first().map_or_default(|entry| entry.time);
        let problems = match &outcome.problem {
            None => Vec::new(),
            Some(Problem::Unmet(unmet)) => unmet.iter().map(ToString::to_string).collect(),
            Some(problem) => vec![problem.violation().to_string()],
        };
        // A Secret that has been changed or deleted may still have copies.
        let versions = timeline.changes().flat_map(|(_, change)| change.old.iter().chain(&change.new));
        let redactor = detail
            .diffs
            .then(|| Redactor::new(outcome.world.controllers(), outcome.world.server().objects().chain(versions)));
        let unfinished = |(event, action): (Event, Action)| Unfinished {
            error: action
                .write()
                .and_then(|write| outcome.world.engine()?.failure(write.key()))
                .map(|failure| failure.error.message.clone()),
            subject: event.subject.to_string(),
            action: action.effect.to_string(),
            reason: action.reason,
            advice: action.advice,
        };
        Self {
            title: title.into(),
            verdict: outcome.ending(),
            problems,
            unfinished: outcome
                .unfinished()
                .into_iter()
                .filter(|_| outcome.problem.is_none())
                .map(unfinished)
                .collect(),
            changes: timeline.net_changes().iter().map(|change| Changed::of(change, redactor.as_ref())).collect(),
            timeline: timeline.entries.iter().map(|entry| Line::of(entry, start)).collect(),
        }
    }

    /// Adds what only the comparison with a calm run could show.
    pub(crate) fn judged(mut self, verdict: &Verdict) -> Self {
        if let (Err(violation), true) = (verdict, self.problems.is_empty()) {
            self.verdict = Ending::Violation;
            self.problems.push(violation.to_string());
        }
        self
    }

    pub(super) fn write_verdict(&self, out: &mut dyn Write) -> io::Result<()> {
        let colour = match self.verdict {
            Ending::Converges => GREEN,
            Ending::CannotTell => YELLOW,
            Ending::Stuck | Ending::Violation => RED,
        };
        writeln!(out, "{BOLD}Verdict:{BOLD:#} {colour}{}{colour:#}", self.verdict)?;
        self.problems.iter().try_for_each(|problem| writeln!(out, "  {}", plain(problem)))?;
        for Unfinished { subject, action, reason, error, advice } in self.unfinished.iter().take(MOST_UNFINISHED) {
            writeln!(out, "  {}", plain(format_args!("{subject} has to {action}: {reason}")))?;
            error.iter().try_for_each(|error| writeln!(out, "    {RED}refused:{RED:#} {}", plain(error)))?;
            advice.iter().try_for_each(|advice| writeln!(out, "    next step: {}", plain(advice)))?;
        }
        match self.unfinished.len().saturating_sub(MOST_UNFINISHED) {
            0 => Ok(()),
            more => writeln!(out, "  and {more} more, which --output json and --report list"),
        }
    }
}

impl Told for Story {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.title.is_empty() {
            writeln!(out, "{BOLD}{}{BOLD:#}", plain(&self.title))?;
        }
        self.timeline.iter().try_for_each(|line| line.write_text(out))?;
        writeln!(out, "\n{BOLD}Net changes:{BOLD:#} {}", self.changes.len())?;
        self.changes.iter().try_for_each(|change| change.write_text(out))?;
        writeln!(out)?;
        self.write_verdict(out)
    }
}

impl Changed {
    fn of(change: &NetChange, redactor: Option<&Redactor<'_>>) -> Self {
        let diff = redactor.map(|redactor| {
            let shown = |object: &Object| {
                yaml::write(&redactor.object(object).edited(|json| drop(json["metadata"].remove("resourceVersion"))))
            };
            let [before, after] = [&change.before, &change.after].map(|side| side.as_ref().map_or_default(shown));
            if before == after {
                " (only secret values differ)".into()
            } else {
                TextDiff::from_lines(&before, &after).unified_diff().to_string()
            }
        });
        Self {
            op: change.op(),
            key: change.key.clone(),
            actor: change.actor,
            reason: change.reason.clone(),
            uncertain: false,
            diff,
        }
    }

    pub(super) fn write_diff(&self, out: &mut dyn Write) -> io::Result<()> {
        for line in self.diff.iter().flat_map(|diff| diff.lines()) {
            let colour = match line.chars().next() {
                Some('+') => GREEN,
                Some('-') => RED,
                _ => DIM,
            };
            writeln!(out, "      {colour}{}{colour:#}", plain(line))?;
        }
        Ok(())
    }
}

impl Told for Changed {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let colour = match self.op {
            "create" => GREEN,
            "delete" => RED,
            _ => YELLOW,
        };
        let doubt = if self.uncertain { "  uncertain: it depends on a redacted value" } else { "" };
        writeln!(
            out,
            "  {colour}{}{colour:#} {}  {DIM}({}: {}){DIM:#}{doubt}",
            self.op,
            plain(&self.key),
            self.actor,
            plain(&self.reason)
        )
    }
}

impl Line {
    fn of(entry: &Entry, start: Time) -> Self {
        let (sort, text) = match &entry.happening {
            Happening::Step(step) => (Sort::Step, step.clone()),
            Happening::Struck(fault) => (Sort::Fault, fault.to_string()),
            Happening::Requested(request, Ok(())) => (Sort::Request, request.clone()),
            Happening::Requested(request, Err(error)) => (Sort::Failure, format!("cannot {request}: {error}")),
            Happening::Changed(change) => (Sort::Change, format!("{} {}", change.verb(), change.object().key())),
        };
        let reason = if entry.actor == "user" { Text::default() } else { entry.reason.clone() };
        Self { milliseconds: (entry.time - start).num_milliseconds(), actor: entry.actor, sort, text, reason }
    }
}

impl Told for Line {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let seconds = self.milliseconds / 1000;
        let time = format!("{:3}:{:02}.{:03}", seconds / 60, seconds % 60, self.milliseconds % 1000);
        let (actor, text) = (self.actor, plain(&self.text));
        let colour = match self.sort {
            Sort::Step => return writeln!(out, "\n{DIM}{time}{DIM:#}  {BOLD}{text}{BOLD:#}"),
            Sort::Fault => RED,
            Sort::Failure => YELLOW,
            Sort::Change | Sort::Request => anstyle::Style::new(),
        };
        let reason = if self.reason.is_empty() { String::new() } else { format!("  ({})", plain(&self.reason)) };
        writeln!(out, "{DIM}{time}{DIM:#}  {actor:<17} {colour}{text}{colour:#}{DIM}{reason}{DIM:#}")
    }
}
