fn main() -> std::process::ExitCode {
    docketscan::cli::run()
}
