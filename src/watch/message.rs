//! What wakes the watcher.

use crate::bake::Baker;

type Errand = Box<dyn FnOnce(&mut Baker) + Send>;

pub enum Message {
    Files(notify::Result<notify::Event>),
    Errand(Errand),
    /// The slow encoders are done.
    Encoded,
}
