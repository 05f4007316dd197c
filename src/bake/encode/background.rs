//! Slow encoders under `watch`. They run beside the builds, so that a save never waits for one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, Weak};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::diagnostic::{Result, contain_panic};
use crate::export::encode::{Encoding, Page, encode};
use crate::files::{Digest, lock};

/// The pixels that may wait for an encoder. Pages past that are taken on by a later build.
const WAITING_PIXELS: u64 = 1 << 26;

pub struct Background {
    /// Its own threads, or a build's work would queue behind an encoder's.
    pool: OnceLock<ThreadPool>,
    state: Arc<State>,
    /// By the id of a page that is not yet composed.
    composed: Mutex<HashMap<Digest, Composed>>,
}

/// What saves composing a page again for another format, or in the next build.
struct Composed {
    id: Digest,
    page: Weak<Page<'static>>,
    is_wanted: bool,
}

/// The encoders wait until it is dropped.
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
    /// Whether the running build has asked for it.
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

    /// Leaves every core to a build.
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

    /// The file if it is ready. Otherwise it is started, if it has not been.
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
            self.pool().spawn_fifo(move || {
                let should_stop = || {
                    drop(
                        state
                            .resumed
                            .wait_while(lock(&state.is_paused), |is_paused| *is_paused),
                    );
                    stop.load(Ordering::Relaxed)
                };
                if should_stop() {
                    return;
                }
                let result = contain_panic("cannot encode it", || {
                    encode(&page, &encoding, &should_stop)
                });
                let mut jobs = lock(&state.jobs);
                if let Some(job) = jobs
                    .get_mut(&key)
                    .filter(|job| Arc::ptr_eq(&job.stop, &stop))
                {
                    job.result = Some(result);
                    state.has_results.store(true, Ordering::Relaxed);
                    if jobs.values().all(|job| job.result.is_some()) {
                        (state.on_idle)();
                    }
                }
            });
        }
        None
    }

    /// Whether a build now would have more files to write than the last one had.
    pub fn take_news(&self) -> bool {
        lock(&self.state.jobs)
            .values()
            .all(|job| job.result.is_some())
            && self.state.has_results.swap(false, Ordering::Relaxed)
    }

    /// Stops the pages that the build no longer asked for, and says how many are still to be written.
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

impl Drop for Pause {
    fn drop(&mut self) {
        *lock(&self.0.is_paused) = false;
        self.0.resumed.notify_all();
    }
}
