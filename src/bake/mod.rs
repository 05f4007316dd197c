//! One build, from the manifest to the files on disk.

// The stages, in order.
mod survey;

mod draw;

mod compose;

mod encode;

mod publish;

// What runs them.
mod baker;
mod build;
mod check;
mod chunks;
mod context;
mod options;
mod preview;
mod product;
mod report;
mod shard;
mod sharing;
mod snapshot;

pub use baker::Baker;
pub(crate) use encode::PreviewFormat;
pub use options::Options;
pub(crate) use preview::Preview;
pub use report::{Event, InputReport, InputState, OnEvent, Report, Stage, TargetReport};
pub use shard::Shard;
