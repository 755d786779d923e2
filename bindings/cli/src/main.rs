fn main() -> std::process::ExitCode {
    reckon_cli::run()
}
