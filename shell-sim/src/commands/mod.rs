//! One file per command. Each returns a report, and prints nothing but progress.

mod explore;
mod replay;
mod run;

pub(crate) use explore::explore;
pub(crate) use replay::replay;
pub(crate) use run::run;
