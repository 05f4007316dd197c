//! A stream that writes a rush of lines together. Each write to a pipe wakes the program that reads it, and for small
//! sprites that costs a tenth as much as baking them.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::files::lock;

/// The longest that a line waits.
pub const DELAY: Duration = Duration::from_millis(25);

#[derive(Clone)]
pub struct Batched(Arc<Mutex<Pending>>);

type Sink = Box<dyn FnMut(&[u8]) + Send>;

struct Pending {
    write: Sink,
    bytes: Vec<u8>,
    last_write: Option<Instant>,
}

impl Batched {
    pub fn new(write: impl FnMut(&[u8]) + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Pending {
            write: Box::new(write),
            bytes: Vec::new(),
            last_write: None,
        })))
    }

    /// Writes `bytes` at once, after any that are waiting.
    pub fn write_now(&self, bytes: &[u8]) {
        lock(&self.0).flush_with(bytes);
    }

    /// Writes `bytes` within [`DELAY`], or at once if the stream has been quiet for that long.
    pub fn write_soon(&self, bytes: &[u8]) {
        let mut pending = lock(&self.0);
        if pending.bytes.is_empty() {
            let later = self.clone();
            let flush_later = move || {
                std::thread::sleep(DELAY);
                later.write_now(&[]);
            };
            let is_quiet = pending.last_write.is_none_or(|time| time.elapsed() > DELAY);
            if is_quiet || std::thread::Builder::new().spawn(flush_later).is_err() {
                return pending.flush_with(bytes);
            }
        }
        pending.bytes.extend_from_slice(bytes);
    }
}

impl Pending {
    fn flush_with(&mut self, more: &[u8]) {
        self.bytes.extend_from_slice(more);
        if !self.bytes.is_empty() {
            (self.write)(&self.bytes);
            self.bytes.clear();
            self.last_write = Some(Instant::now());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_comes_in_order_with_no_further_call() {
        let (sender, writes) = std::sync::mpsc::channel();
        let stream = Batched::new(move |bytes| sender.send(bytes.to_vec()).unwrap());
        for number in 0..=255 {
            match number % 100 {
                99 => stream.write_now(&[number]),
                _ => stream.write_soon(&[number]),
            }
        }
        drop(stream);
        let writes = Vec::from_iter(writes);
        assert_eq!(writes.concat(), Vec::from_iter(0..=255));
        assert!(writes.len() < 256);
    }
}
