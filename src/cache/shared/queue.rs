//! Transfers on threads of their own, which a build can stop waiting for.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::backend::{OnProgress, SLOWEST_RATE};
use crate::files::lock;

type Transfer = Box<dyn FnOnce(OnProgress) + Send>;

pub struct TransferQueue {
    most_threads: usize,
    transfers: Mutex<Transfers>,
    moved: Condvar,
}

#[derive(Default)]
struct Transfers {
    waiting: VecDeque<Transfer>,
    threads: usize,
    finished: u64,
    bytes: u64,
}

impl TransferQueue {
    pub fn new(most_threads: usize) -> Arc<Self> {
        Arc::new(Self {
            most_threads,
            transfers: Mutex::default(),
            moved: Condvar::new(),
        })
    }

    pub fn push(self: &Arc<Self>, transfer: impl FnOnce(OnProgress) + Send + 'static) {
        let mut transfers = lock(&self.transfers);
        transfers.waiting.push_back(Box::new(transfer));
        if transfers.threads < self.most_threads {
            let queue = self.clone();
            let thread = std::thread::Builder::new().spawn(move || queue.work());
            transfers.threads += usize::from(thread.is_ok());
        }
    }

    /// Waits for every transfer. Gives up and returns false if, for as long as `timeout`, none ends and almost no bytes move.
    pub fn wait(&self, timeout: Duration) -> bool {
        let mut transfers = lock(&self.transfers);
        while transfers.threads > 0 {
            let (finished, enough) = (
                transfers.finished,
                transfers.bytes + SLOWEST_RATE * timeout.as_secs(),
            );
            let is_stalled = |now: &mut Transfers| {
                now.threads > 0 && now.finished == finished && now.bytes < enough
            };
            let waited = self
                .moved
                .wait_timeout_while(transfers, timeout, is_stalled);
            let (after, outcome) = waited.unwrap_or_else(PoisonError::into_inner);
            if outcome.timed_out() {
                return false;
            }
            transfers = after;
        }
        true
    }

    fn work(&self) {
        while let Some(transfer) = self.next() {
            transfer(&|bytes| self.update(|transfers| transfers.bytes += bytes));
            self.update(|transfers| transfers.finished += 1);
        }
    }

    fn next(&self) -> Option<Transfer> {
        self.update(|transfers| {
            let transfer = transfers.waiting.pop_front();
            transfers.threads -= usize::from(transfer.is_none());
            transfer
        })
    }

    fn update<T>(&self, change: impl FnOnce(&mut Transfers) -> T) -> T {
        let outcome = change(&mut lock(&self.transfers));
        self.moved.notify_all();
        outcome
    }
}
