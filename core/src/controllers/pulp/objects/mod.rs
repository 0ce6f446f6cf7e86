//! One file for each family of objects that a Pulp has.

pub(super) mod account;
pub(super) mod cache;
pub(super) mod claims;
pub(super) mod database;
pub(super) mod exposure;
pub(super) mod files;
pub(super) mod galaxy;
mod ingress;
pub(super) mod mounts;
pub(super) mod nginx;
mod pod;
mod routes;
pub(super) mod scaling;
mod scripts;
pub(super) mod servers;
mod service;
pub(super) mod tasks;
pub(super) mod telemetry;
mod web;

// What nearly every family needs.
use super::component::{Area, Component};
use super::credentials::Credential;
use super::halt::{Halt, Step};
use super::jobs::Migration;
use super::literal::{or, overlaid};
use super::names::*;
use super::plan::Plan;
use super::rollout;
use super::settings::Paths;
use super::site::{Mode, Site, flavour};
use crate::prelude::*;

/// The body of an object that has only a spec.
fn with_spec(spec: &impl serde::Serialize) -> Json {
    fields! {"spec": Json::of(spec)}
}

/// A number of the spec, in which 0 stands for the default.
fn positive_or(number: i32, default: i32) -> i32 {
    if number > 0 { number } else { default }
}
