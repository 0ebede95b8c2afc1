//! What measurements need: the data, a scratch folder, the built command and the peers.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

pub struct Workshop {
    pub data: PathBuf,
    pub quick: bool,
    scratch: TempDir,
}

/// What a finished process printed and used.
pub struct Usage {
    pub stdout: String,
    pub cpu_s: f64,
    pub peak_mb: f64,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the repository")
}

impl Workshop {
    pub fn new(data: PathBuf, quick: bool) -> anyhow::Result<Self> {
        Ok(Self { data: std::path::absolute(data)?, quick, scratch: TempDir::new()? })
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Builds the `panaural` command in the profile of this program, and returns its path.
    pub fn panaural(&self) -> anyhow::Result<PathBuf> {
        let path = std::env::current_exe()?.with_file_name("panaural");
        let profile = if path.parent().is_some_and(|folder| folder.ends_with("debug")) { "dev" } else { "release" };
        run(Command::new(env!("CARGO")).current_dir(repository()).args([
            "build",
            "--quiet",
            "--bin",
            "panaural",
            "--profile",
            profile,
        ]))?;
        Ok(path)
    }

    /// Runs a script of `xtask/peers` in the peers' own environment, and parses the JSON that it prints.
    pub fn peer<T: DeserializeOwned>(&self, script: &str, request: &serde_json::Value) -> anyhow::Result<T> {
        let peers = repository().join("xtask/peers");
        let environment = repository().join("target/peers");
        let python = environment.join("bin/python");
        let (wanted, installed) = (peers.join("requirements.txt"), environment.join("requirements.txt"));
        if std::fs::read(&installed).ok() != Some(std::fs::read(&wanted)?) {
            run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
            run(Command::new(&python).args(["-m", "pip", "install", "--quiet", "-r"]).arg(&wanted))?;
            std::fs::copy(wanted, installed)?;
        }
        let usage = run(Command::new(python).arg(peers.join(script)).arg(request.to_string()))?;
        serde_json::from_str(&usage.stdout).with_context(|| format!("reading the answer of {script}"))
    }
}

/// The CPU time that this process has used, on all its threads.
pub fn own_cpu_s() -> f64 {
    seconds_on(libc::CLOCK_PROCESS_CPUTIME_ID)
}

pub fn thread_cpu_s() -> f64 {
    seconds_on(libc::CLOCK_THREAD_CPUTIME_ID)
}

fn seconds_on(clock: libc::clockid_t) -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer outlives the call.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// On Linux a child's peak memory starts at its parent's.
fn forget_own_peak() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: it only returns free memory to the system.
        unsafe { libc::malloc_trim(0) };
        // If this fails, the figure is merely too high.
        let _ = std::fs::write("/proc/self/clear_refs", "5");
    }
}

/// Runs a command to its end and measures it.
pub fn run(command: &mut Command) -> anyhow::Result<Usage> {
    forget_own_peak();
    let mut child = command.stdout(Stdio::piped()).spawn().with_context(|| format!("starting {command:?}"))?;
    let mut stdout = String::new();
    child.stdout.take().expect("stdout is piped").read_to_string(&mut stdout)?;
    let mut status = 0;
    // SAFETY: `rusage` is plain data, and both pointers outlive the call.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage), usage)
    };
    ensure!(waited > 0 && status == 0, "{command:?} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6;
    let bytes_per_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    let peak_mb = usage.ru_maxrss as f64 * bytes_per_unit / 1e6;
    Ok(Usage { stdout, cpu_s: seconds(usage.ru_utime) + seconds(usage.ru_stime), peak_mb })
}
