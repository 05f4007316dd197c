//! Transfers on threads of their own, which a build can stop waiting for.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::files::lock;

/// Called by a transfer to show that it is getting somewhere.
pub type Beat<'a> = &'a (dyn Fn() + Sync);

type Transfer = Box<dyn FnOnce(Beat) + Send>;

pub struct Lane {
    width: usize,
    traffic: Mutex<Traffic>,
    moved: Condvar,
}

#[derive(Default)]
struct Traffic {
    waiting: VecDeque<Transfer>,
    threads: usize,
    beats: u64,
}

impl Lane {
    /// Runs up to `width` transfers at once.
    pub fn new(width: usize) -> Arc<Self> {
        Arc::new(Self {
            width,
            traffic: Mutex::default(),
            moved: Condvar::new(),
        })
    }

    pub fn push(self: &Arc<Self>, transfer: impl FnOnce(Beat) + Send + 'static) {
        let mut traffic = lock(&self.traffic);
        traffic.waiting.push_back(Box::new(transfer));
        if traffic.threads < self.width {
            let lane = self.clone();
            let thread = std::thread::Builder::new().spawn(move || lane.work());
            traffic.threads += usize::from(thread.is_ok());
        }
    }

    /// Waits for every transfer. False if none of them made progress for `patience`.
    pub fn wait(&self, patience: Duration) -> bool {
        let mut traffic = lock(&self.traffic);
        while traffic.threads > 0 {
            let beats = traffic.beats;
            let waited = self
                .moved
                .wait_timeout_while(traffic, patience, |traffic| traffic.beats == beats);
            let (after, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
            if timeout.timed_out() {
                return false;
            }
            traffic = after;
        }
        true
    }

    fn work(&self) {
        while let Some(transfer) = self.next() {
            transfer(&|| self.beat(&mut lock(&self.traffic)));
        }
    }

    fn next(&self) -> Option<Transfer> {
        let mut traffic = lock(&self.traffic);
        let transfer = traffic.waiting.pop_front();
        traffic.threads -= usize::from(transfer.is_none());
        self.beat(&mut traffic);
        transfer
    }

    fn beat(&self, traffic: &mut Traffic) {
        traffic.beats += 1;
        self.moved.notify_all();
    }
}
