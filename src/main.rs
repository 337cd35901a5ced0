/// Results are made on one thread and freed on another, and the system's allocator took a quarter of a stored run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    casehard::main()
}
