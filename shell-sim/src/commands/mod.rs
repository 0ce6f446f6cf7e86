//! One file per command. Each returns a report, and prints nothing but progress.

mod dump;
mod examples;
mod explore;
mod plan;
mod replay;
mod run;
mod why;

pub(crate) use examples::examples;
pub(crate) use explore::explore;
pub(crate) use plan::plan;
pub(crate) use replay::replay;
pub(crate) use run::run;
pub(crate) use why::why;
