//! Exit statuses.

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// An input failed, or a check found something out of date.
    Failed = 1,
    /// The call or the manifest is wrong.
    Wrong = 2,
    Interrupted = 130,
}

/// Makes Ctrl-C end the process with `status`, once no output is half written.
pub fn exit_on_interrupt(status: Status) {
    // Without the handler Ctrl-C is a kill, which the next build recovers from.
    let _ = ctrlc::set_handler(move || exit(status));
}

/// The same for the end of standard input.
pub fn exit_when_stdin_closes(status: Status) {
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        exit(status);
    });
}

fn exit(status: Status) {
    crate::files::halt_writes();
    // Lines that wait are left to their own thread, since writing them here would hang on a pipe that nobody reads.
    std::thread::sleep(2 * super::batched::DELAY);
    // `exit` would run the graphics driver's exit handlers, which crash the threads that are still drawing. Windows stops
    // those threads first.
    #[cfg(unix)]
    // SAFETY: the call has no preconditions.
    unsafe {
        libc::_exit(status as i32)
    }
    #[cfg(not(unix))]
    std::process::exit(status as i32)
}
