//! [`decide`], what it may look at ([`Observed`]) and what it may ask for ([`Action`]).

mod access;
mod action;
mod ask;
mod content;
mod controller;
mod definition;
mod facts;
mod journal;
mod metric;
mod notice;
mod observed;
mod secrecy;
mod write;

pub use access::Access;
pub use action::{Action, Effect, Wait};
pub use ask::{Ask, Question};
pub use content::{Content, ContentError, Inventory};
pub use controller::{Bundle, Controller, Decision, Event, decide};
pub use definition::Definition;
pub use facts::{Facts, Setup};
pub use journal::{Answer, Attempt, Failure};
pub use metric::Metric;
pub use notice::Notice;
pub use observed::{Objects, Observed, Unavailable};
pub use secrecy::{Redactor, Secrecy, is_redacted};
pub use write::{Verb, Write};
