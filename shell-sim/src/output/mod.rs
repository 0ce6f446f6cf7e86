//! Results as data, and that data as text, JSON or a page.

mod answer;
mod findings;
mod forecast;
mod page;
mod story;

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
pub(crate) use answer::Answer;
use evenkeel_sim::rehearsal::Gap;
pub(crate) use findings::{FailedRun, Findings};
pub(crate) use forecast::Forecast;
use serde::Serialize;
pub(crate) use story::Story;

use crate::Status;
use crate::cli::Format;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

/// What is worked out only on request.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    pub(crate) diffs: bool,
}

impl From<&crate::cli::Page> for Detail {
    fn from(page: &crate::cli::Page) -> Self {
        Self { diffs: page.report.is_some() }
    }
}

/// Something that can be told to a person.
pub(crate) trait Told {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;
}

trait Printable: Told {
    fn to_json(&self) -> serde_json::Result<String>;
}

impl<T: Told + Serialize> Printable for T {
    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self)
    }
}

/// What a command has to say.
pub(crate) struct Report {
    pub(crate) status: Status,
    content: Box<dyn Printable>,
}

impl Report {
    pub(crate) fn new(status: Status, content: impl Told + Serialize + 'static) -> Self {
        Self { status, content: Box::new(content) }
    }

    pub(crate) fn page(&self) -> serde_json::Result<String> {
        Ok(page::render(&self.content.to_json()?))
    }

    pub(crate) fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => self.content.write_text(out),
            Format::Json => writeln!(out, "{}", self.content.to_json()?),
        }
    }
}

/// Text from users' objects, made safe for a terminal: control characters are spelled out.
pub(crate) fn plain(text: impl Display) -> String {
    let spelled = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let text = text.to_string();
    if text.contains(char::is_control) { text.chars().map(spelled).collect() } else { text }
}

/// Nothing at all if there are no items.
fn write_list(out: &mut dyn Write, heading: &str, items: &[impl Display]) -> io::Result<()> {
    if !items.is_empty() {
        writeln!(out, "\n{BOLD}{heading}:{BOLD:#}")?;
    }
    items.iter().try_for_each(|item| writeln!(out, "  {}", plain(item)))
}

fn write_gaps(out: &mut dyn Write, gaps: &[Gap]) -> io::Result<()> {
    let lines: Vec<String> = gaps.iter().map(|gap| format!("{}: {}", gap.missing, gap.remedy)).collect();
    write_list(out, "Needed and missing, so nothing is said of what depends on it", &lines)
}
