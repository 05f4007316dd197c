fn main() -> std::process::ExitCode {
    // Mesa's layer for picking a display's GPU prints errors where there is no display, and fxbake
    // ranks adapters itself.
    let picks_a_gpu = ["MESA_VK_DEVICE_SELECT", "DRI_PRIME"].map(std::env::var_os);
    if cfg!(target_os = "linux") && picks_a_gpu == [None, None] {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    fxbake::cli::run()
}
