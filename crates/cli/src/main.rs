use std::process::ExitCode;

/// The system's allocator hands large buffers back at once, and to fault them in again took up to a quarter of a job's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    panaural_cli::run(std::env::args_os()).into()
}
