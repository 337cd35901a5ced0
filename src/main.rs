#[allow(unsafe_code, reason = "setting an environment variable needs it")]
fn main() -> std::process::ExitCode {
    // Without it, candle counts the cores from /proc/cpuinfo for each matrix product.
    const THREADS: &str = "RAYON_NUM_THREADS";
    if let (None, Ok(cores)) = (std::env::var_os(THREADS), std::thread::available_parallelism()) {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var(THREADS, cores.to_string()) };
    }
    #[cfg(unix)]
    allow_more_open_files();
    casehard::main()
}

/// Each request in flight is a socket, and a shell's usual allowance is 256 or 1,024.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library has no call for it")]
fn allow_more_open_files() {
    /// The most that macOS takes.
    const WANTED: libc::rlim_t = 10_240;
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: each call only reads or writes `limit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 && limit.rlim_cur < WANTED {
            limit.rlim_cur = limit.rlim_max.min(WANTED);
            libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        }
    }
}
