//! Slow encoders under `watch`. They run beside the builds, so that a save never waits for one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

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
}

struct State {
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
            state: Arc::new(State {
                jobs: Mutex::default(),
                has_results: AtomicBool::new(false),
                on_idle: Box::new(on_idle),
            }),
        }
    }

    /// The file if it is ready. Otherwise it is started, if it has not been.
    pub fn encode(
        &self,
        key: Digest,
        page: Page<'static>,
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
                if stop.load(Ordering::Relaxed) {
                    return;
                }
                let result = contain_panic("cannot encode it", || encode(&page, &encoding, &stop));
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
