//! Runs device work on dedicated threads. In rayon's pool it would queue behind every picture that is being encoded.

use std::panic::resume_unwind;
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
    let helpers =
        (1..threads.min(items.len()).min(rayon::current_num_threads())).map(|_| take_items);
    with_helpers(helpers, take_items);
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}

/// Runs `work` on the calling thread and each helper on a new one, and returns once those threads have ended. A helper is
/// left out if the system has no thread to give, so `work` must be able to finish alone.
pub fn with_helpers(helpers: impl IntoIterator<Item = impl FnOnce() + Send>, work: impl FnOnce()) {
    std::thread::scope(|scope| {
        let spawn = |helper| {
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, helper).ok()
        };
        let threads = Vec::from_iter(helpers.into_iter().filter_map(spawn));
        work();
        // The scope waits only for the closures. After its closure, a thread still frees what a driver keeps for each thread.
        // If the process exits meanwhile, libEGL frees the same memory and aborts.
        for thread in threads {
            thread.join().unwrap_or_else(|panic| resume_unwind(panic));
        }
    });
}

/// As much as a main thread has on Linux, since compilers recurse.
const STACK_BYTES: usize = 8 << 20;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helpers_thread_locals_are_gone_before_the_call_returns() {
        static FREED: AtomicUsize = AtomicUsize::new(0);
        struct SlowToFree;
        impl Drop for SlowToFree {
            fn drop(&mut self) {
                std::thread::sleep(std::time::Duration::from_millis(20));
                FREED.fetch_add(1, Ordering::SeqCst);
            }
        }
        thread_local!(static DRIVER_STATE: SlowToFree = const { SlowToFree });

        with_helpers([|| DRIVER_STATE.with(|_| ()); 3], || ());
        assert_eq!(FREED.load(Ordering::SeqCst), 3);
    }
}
