//! Slow encoders under `watch`. They run beside the builds, so that a save never waits for one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, Weak};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::diagnostic::{Result, contain_panic};
use crate::export::encode::{Encoding, Page, encode};
use crate::files::{Digest, lock};

/// The limit on the total pixels of the pages that wait for an encoder. Further pages are left to a later build.
const WAITING_PIXELS: u64 = 1 << 26;

pub struct Background {
    /// Threads apart from rayon's global pool, where a build's work would queue behind an encoder's.
    pool: OnceLock<ThreadPool>,
    state: Arc<State>,
    /// The pages that were composed for an encoder, keyed by each page's id before it was composed.
    composed: Mutex<HashMap<Digest, Composed>>,
}

/// Remembers a composed page, so that it is not composed again for another format or in the next build.
struct Composed {
    id: Digest,
    page: Weak<Page<'static>>,
    is_wanted: bool,
}

/// A guard that keeps the encoders paused until it is dropped.
pub struct Pause(Arc<State>);

struct State {
    is_paused: Mutex<bool>,
    resumed: Condvar,
    jobs: Mutex<HashMap<Digest, Job>>,
    has_results: AtomicBool,
    on_idle: Box<dyn Fn() + Send + Sync>,
}

struct Job {
    pixels: u64,
    stop: Arc<AtomicBool>,
    result: Option<Result<Vec<u8>>>,
    /// Whether the running build has asked for this page.
    is_wanted: bool,
}

impl Background {
    /// `on_idle` is called when the last waiting page is encoded.
    pub fn new(on_idle: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            pool: OnceLock::new(),
            composed: Mutex::default(),
            state: Arc::new(State {
                is_paused: Mutex::new(false),
                resumed: Condvar::new(),
                jobs: Mutex::default(),
                has_results: AtomicBool::new(false),
                on_idle: Box::new(on_idle),
            }),
        }
    }

    /// Stops the encoders for now, so that a build has every core.
    pub fn pause(&self) -> Pause {
        *lock(&self.state.is_paused) = true;
        Pause(self.state.clone())
    }

    /// As [`Page::composed`], unless an encoder still holds the result.
    pub fn compose(&self, page: &Page) -> Arc<Page<'static>> {
        let held = lock(&self.composed)
            .get(&page.id)
            .and_then(|known| known.page.upgrade());
        let composed = held.unwrap_or_else(|| Arc::new(page.composed()));
        lock(&self.composed).insert(
            page.id,
            Composed {
                id: composed.id,
                page: Arc::downgrade(&composed),
                is_wanted: true,
            },
        );
        composed
    }

    /// The id that `page` had when this build or the last composed it.
    pub fn composed_id(&self, page: &Page) -> Option<Digest> {
        let mut composed = lock(&self.composed);
        let known = composed.get_mut(&page.id)?;
        known.is_wanted = true;
        Some(known.id)
    }

    /// The page's file, if it is ready. Otherwise its encoder is started, unless that has been done.
    pub fn encode(
        &self,
        key: Digest,
        page: Arc<Page<'static>>,
        encoding: Encoding,
    ) -> Option<Result<Vec<u8>>> {
        let mut jobs = lock(&self.state.jobs);
        if let Some(job) = jobs.get_mut(&key) {
            job.is_wanted = true;
            return job.result.clone();
        }
        if jobs
            .values()
            .filter(|job| job.is_wanted && job.result.is_none())
            .map(|job| job.pixels)
            .sum::<u64>()
            < WAITING_PIXELS
        {
            let (stop, state) = (Arc::<AtomicBool>::default(), self.state.clone());
            jobs.insert(
                key,
                Job {
                    pixels: u64::from(page.size[0]) * u64::from(page.size[1]),
                    stop: stop.clone(),
                    result: None,
                    is_wanted: true,
                },
            );
            self.pool()
                .spawn_fifo(move || state.encode(key, &page, &encoding, &stop));
        }
        None
    }

    /// Whether all encoders are done, and have produced results since this last returned true.
    pub fn take_news(&self) -> bool {
        lock(&self.state.jobs)
            .values()
            .all(|job| job.result.is_some())
            && self.state.has_results.swap(false, Ordering::Relaxed)
    }

    /// Cancels the pages that this build did not ask for, and returns how many are still being encoded.
    pub fn finish_build(&self) -> usize {
        lock(&self.composed).retain(|_, known| std::mem::take(&mut known.is_wanted));
        let mut jobs = lock(&self.state.jobs);
        jobs.retain(|_, job| {
            job.stop.store(!job.is_wanted, Ordering::Relaxed);
            std::mem::take(&mut job.is_wanted)
        });
        let waiting = jobs.values().filter(|job| job.result.is_none()).count();
        if waiting == 0 && self.state.has_results.load(Ordering::Relaxed) {
            (self.state.on_idle)();
        }
        waiting
    }

    fn pool(&self) -> &ThreadPool {
        let threads = rayon::current_num_threads().saturating_sub(1).max(1);
        self.pool.get_or_init(|| {
            ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .expect("a few threads can be started")
        })
    }
}

impl State {
    /// Runs one job on a thread of the pool. `stop` is set if a later build no longer wants the page.
    fn encode(&self, key: Digest, page: &Page, encoding: &Encoding, stop: &Arc<AtomicBool>) {
        // Encoders call this between blocks of work, which is also where they give way to a build.
        let checkpoint = || {
            self.wait_while_paused();
            stop.load(Ordering::Relaxed)
        };
        if checkpoint() {
            return;
        }
        let result = contain_panic("cannot encode it", || encode(page, encoding, &checkpoint));
        let mut jobs = lock(&self.jobs);
        // The page may have been cancelled and then asked for again, in which case the entry belongs to a newer job.
        if let Some(job) = jobs
            .get_mut(&key)
            .filter(|job| Arc::ptr_eq(&job.stop, stop))
        {
            job.result = Some(result);
            self.has_results.store(true, Ordering::Relaxed);
            if jobs.values().all(|job| job.result.is_some()) {
                (self.on_idle)();
            }
        }
    }

    fn wait_while_paused(&self) {
        drop(
            self.resumed
                .wait_while(lock(&self.is_paused), |is_paused| *is_paused),
        );
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        *lock(&self.0.is_paused) = false;
        self.0.resumed.notify_all();
    }
}
