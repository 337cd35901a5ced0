fn main() -> std::process::ExitCode {
    casehard::main()
}
