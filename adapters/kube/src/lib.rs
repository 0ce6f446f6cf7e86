//! Drives the evenkeel engine against a real API server. It moves bytes, and holds no policy: retries, backoff and
//! ordering are the engine's, where the simulator can see them.

mod client;
mod discovery;
mod driver;
mod exec;
mod pace;
mod probe;
mod watch;
mod wire;

pub use client::{Client, ConnectError};
pub use discovery::Resource;
pub use driver::{Driver, Observer};
pub use watch::Update;
