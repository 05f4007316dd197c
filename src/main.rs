fn main() -> std::process::ExitCode {
    fxbake::cli::run()
}
