//! Results as data, and that data as text or JSON.

mod findings;
mod story;

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
pub(crate) use findings::{FailedRun, Findings};
use serde::Serialize;
pub(crate) use story::Story;

use crate::Status;
use crate::cli::Format;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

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
