//! Runs device work on dedicated threads. In rayon's pool it would queue behind every picture that is being encoded.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::diagnostic::{Result, contain_panic};

/// The result for each item, in order. The calling thread is one of the `threads`.
pub fn on_threads<T: Sync, R: Send + Sync>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Vec<Result<R>> {
    let results = Vec::from_iter(items.iter().map(|_| OnceLock::new()));
    let next = AtomicUsize::new(0);
    let take_items = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(item) = items.get(index)
        {
            results[index].get_or_init(|| contain_panic("the adapter failed", || work(item)));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads.min(items.len()).min(rayon::current_num_threads()) {
            // If the system has no more threads to give, the others do all the work.
            let _ = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, take_items);
        }
        take_items();
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}

/// As much as a main thread has on Linux, since compilers recurse.
const STACK_BYTES: usize = 8 << 20;
