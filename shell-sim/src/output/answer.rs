//! Why an object waits.

use std::io::{self, Write};

use evenkeel_sim::rehearsal::{Explanation, Gap, Link};
use serde::Serialize;

use super::{BOLD, GREEN, Told, YELLOW, plain, write_gaps, write_list};

#[derive(Serialize)]
pub(crate) struct Answer {
    #[serde(flatten)]
    pub(crate) explanation: Option<Explanation>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) notes: Vec<String>,
}

fn write_finalizers(out: &mut dyn Write, indent: &str, finalizers: &[String]) -> io::Result<()> {
    if finalizers.is_empty() {
        Ok(())
    } else {
        writeln!(out, "{indent}being deleted, held by: {}", plain(finalizers.join(", ")))
    }
}

impl Told for Answer {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(explanation) = &self.explanation {
            writeln!(out, "{BOLD}{}{BOLD:#}", plain(&explanation.object))?;
            write_finalizers(out, "  ", &explanation.finalizers)?;
            for Link { depth, waits, reason, finalizers, advice } in &explanation.chain {
                let indent = "  ".repeat(2 * depth + 1);
                writeln!(out, "{indent}{YELLOW}{}{YELLOW:#}\n{indent}  why: {}", plain(waits), plain(reason))?;
                write_finalizers(out, &format!("{indent}  "), finalizers)?;
                advice
                    .iter()
                    .try_for_each(|advice| writeln!(out, "{indent}  {GREEN}next step:{GREEN:#} {}", plain(advice)))?;
            }
            if !explanation.is_waiting() && self.gaps.is_empty() {
                writeln!(out, "  is waiting for nothing")?;
            }
            write_list(out, "evenkeel would do this at once, so check that it is running", &explanation.overdue)?;
            write_list(out, "Redacted, so not checked", &Vec::from_iter(&explanation.unverified))?;
        }
        write_gaps(out, &self.gaps)?;
        write_list(out, "About the dump", &self.notes)
    }
}
