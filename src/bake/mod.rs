//! One build, from the manifest to the files on disk.

mod atlas;
mod background;
mod baker;
mod budget;
mod build;
mod bundle;
mod cells;
mod check;
mod chunks;
mod context;
mod device;
mod drawing;
mod encoder;
mod explain;
mod jobs;
mod keys;
mod names;
mod options;
mod per_input;
mod pipeline;
mod product;
mod recipes;
mod report;
mod retries;
mod shard;
mod shared_set;
mod sharing;
mod snapshot;
mod survey;
mod target;
mod target_build;
mod task;

pub use baker::Baker;
pub use options::Options;
pub use report::{Event, InputReport, InputState, OnEvent, Report, Stage, TargetReport};
pub use shard::Shard;
