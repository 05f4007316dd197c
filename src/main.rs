#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    // SAFETY: no other thread has started.
    unsafe {
        prepare_process();
    }
    fxbake::cli::run()
}

/// # Safety
/// It must run before any other thread starts.
#[cfg(target_os = "linux")]
unsafe fn prepare_process() {
    // Mesa's layer for picking a display's GPU prints errors where there is no display, and fxbake
    // ranks adapters itself.
    if ["MESA_VK_DEVICE_SELECT", "DRI_PRIME"].map(std::env::var_os) == [None, None] {
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // Frames come and go by the megabyte. By default glibc returns each to the system and faults it in again.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}
