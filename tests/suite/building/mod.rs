//! Incremental builds, watching and the shared cache.

mod checking;
mod commands;
mod failures;
pub mod fixtures;
mod history;
mod incremental;
mod interruptions;
#[cfg(all(feature = "webp", feature = "astc"))]
mod keys;
#[cfg(target_os = "linux")]
mod limits;
mod losses;
mod names;
mod ownership;
mod released;
#[cfg(all(unix, feature = "shared-cache"))]
mod s3;
#[cfg(feature = "shared-cache")]
mod servers;
mod sharing;
mod stages;
mod together;
mod watching;
