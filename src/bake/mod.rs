//! One build, from the manifest to the files on disk.

mod atlas;
mod baker;
mod build;
mod check;
mod context;
mod describe;
mod device;
mod looks;
mod options;
mod pipeline;
mod product;
mod report;
mod retries;
mod shard;
mod sharing;
mod snapshot;
mod survey;
mod target;
mod work;

pub use baker::Baker;
pub use options::Options;
pub use report::{Event, InputReport, InputState, OnEvent, Report, TargetReport};
pub use shard::Shard;
