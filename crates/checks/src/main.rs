//! The `offsetlab` command under another name, because Cargo builds for a package's tests only that package's programs.

fn main() -> std::process::ExitCode {
    offsetlab::main()
}
