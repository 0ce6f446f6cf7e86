//! Drives the evenkeel engine against an in-memory cluster. It holds no policy and opens no socket.
//!
//! - [`api`]: the API server.
//! - [`actors`]: everyone else in a cluster, such as the garbage collector.
//! - [`world`]: all of these and the operator under one virtual clock, and the faults that can strike them.
//! - [`check`]: what must hold as writes land, and at rest.
//! - [`systems`]: for each bundle of controllers, its kinds, actors and invariants.
//! - [`scenario`]: scenario files, and playing them.
//! - [`explore`]: playing one under every fault.
//! - [`rehearsal`]: playing a cluster's dump forward, and saying why something waits.

pub mod actors;
pub mod api;
pub mod check;
pub mod explore;
pub mod rehearsal;
pub mod scenario;
pub mod systems;
pub mod world;
