//! Incremental builds, watching and the shared cache.

mod checking;
mod commands;
mod failures;
mod fixtures;
mod history;
mod incremental;
mod interruptions;
mod ownership;
#[cfg(all(unix, feature = "shared-cache"))]
mod s3;
#[cfg(feature = "shared-cache")]
mod servers;
mod sharing;
mod watching;
