use anyhow::{Error, Result};
use evenkeel_sim::rehearsal::{Explanation, Named, Rehearsal};
use evenkeel_sim::systems::System;

use super::dump;
use crate::output::{Answer, Report};
use crate::{Status, cli};

pub(crate) fn why(arguments: &cli::Why, systems: &[System]) -> Result<Report> {
    let (proposal, opened) = (dump::proposal(&arguments.cluster)?, dump::open(&arguments.cluster)?);
    let mut rehearsal = Rehearsal::new(&opened, systems, &proposal).map_err(Error::msg)?;
    if rehearsal.systems.is_empty() {
        let gap = dump::nothing_of_ours(systems);
        return Ok(Report::new(
            Status::CannotTell,
            Answer { explanation: None, gaps: vec![gap], notes: dump::notes(&opened, &rehearsal) },
        ));
    }
    let named = Named { path: arguments.object.clone(), namespace: arguments.cluster.namespace.clone() };
    let (explanation, gaps) = rehearsal.why(&named).map_err(Error::msg)?;
    let status = match explanation.as_ref().is_some_and(Explanation::is_waiting) {
        _ if !gaps.is_empty() => Status::CannotTell,
        true => Status::Problem,
        false => Status::Well,
    };
    Ok(Report::new(status, Answer { explanation, gaps, notes: dump::notes(&opened, &rehearsal) }))
}
