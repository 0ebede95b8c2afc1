use std::process::ExitCode;

fn main() -> ExitCode {
    panaural_cli::run(std::env::args_os()).into()
}
