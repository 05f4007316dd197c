//! Results stored by content, and the record of the outputs that we own.

mod folder;
mod outputs;
mod record;
mod shared;
mod state;
mod store;

pub use folder::{Commit, TargetFolder};
pub use outputs::Outputs;
pub use record::{Entry, Method, Output, Record};
pub use shared::{Address, Shared};
pub use state::{STATE_FOLDER, State};
pub use store::Store;
