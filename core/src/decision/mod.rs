//! [`decide`], what it may look at ([`Observed`]) and what it may ask for ([`Action`]).

mod action;
mod ask;
mod content;
mod controller;
mod facts;
mod journal;
mod notice;
mod observed;
mod write;

pub use action::{Action, Effect, Wait};
pub use ask::{Ask, Question};
pub use content::{Content, ContentError, Inventory};
pub use controller::{Bundle, Controller, Decision, Event, decide};
pub use facts::{Facts, Setup};
pub use journal::{Answer, Attempt, Failure};
pub use notice::Notice;
pub use observed::{Objects, Observed, Unavailable};
pub use write::{Verb, Write};
