//! Results stored by content, and the record of the outputs that we own.

mod abandoned;
mod checksum;
mod entries;
mod folder;
mod kept;
mod outputs;
mod owner;
mod record;
mod shared;
mod sidecars;
mod state;
mod store;

pub use abandoned::abandoned;
pub use folder::{Commit, NewFile, TargetFolder};
pub use outputs::Outputs;
pub use record::{
    Method, Output, Record, RecordEntry, Size, holds_index, recorded_inputs, recorded_outputs,
};
pub use shared::{Address, Shared};
pub use state::{STATE_FOLDER, State};
pub use store::Store;
