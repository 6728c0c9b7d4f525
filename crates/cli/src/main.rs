fn main() -> std::process::ExitCode {
    offsetlab::main()
}
