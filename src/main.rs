#[allow(unsafe_code, reason = "setting an environment variable needs it")]
fn main() -> std::process::ExitCode {
    // Without it, candle counts the cores from /proc/cpuinfo for each matrix product.
    const THREADS: &str = "RAYON_NUM_THREADS";
    if let (None, Ok(cores)) = (std::env::var_os(THREADS), std::thread::available_parallelism()) {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var(THREADS, cores.to_string()) };
    }
    casehard::main()
}
