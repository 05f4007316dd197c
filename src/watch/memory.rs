//! Keeps a long watch from growing.

/// Giving memory back makes the next build fault it in again, so it is done only after this many builds.
const BUILDS_BETWEEN_RELEASES: usize = 8;

/// Call it after each build, with the number of builds so far.
///
/// glibc gives each thread a heap of its own, and keeps what is freed in the middle of each. As edits of different kinds
/// land on different threads, every heap grows to the most that any kind of edit needs.
pub fn release_freed(builds: usize) {
    if builds.is_multiple_of(BUILDS_BETWEEN_RELEASES) {
        // SAFETY: it has no preconditions, and may be called from any thread.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::malloc_trim(0);
        }
    }
}
