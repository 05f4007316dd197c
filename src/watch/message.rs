//! What wakes the watcher.

use crate::bake::Baker;

type Errand = Box<dyn FnOnce(&mut Baker) + Send>;

pub enum Message {
    Files(notify::Result<notify::Event>),
    Errand(Errand),
    /// Look for changes now, and drop the sender once they are built.
    CatchUp(std::sync::mpsc::Sender<()>),
    /// The slow encoders are done.
    Encoded,
}
