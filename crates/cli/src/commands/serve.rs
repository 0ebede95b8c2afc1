use std::fmt::Write;
use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::ensure;
use panaural::walkthrough::Walkthrough;
use panaural_server::viewer::{self, Start};
use panaural_server::{Reach, Server};
use serde::Serialize;

use super::microphone;
use crate::terminal::Terminal;

/// Walk through a room and hear it, in a browser or a headset
#[derive(clap::Args)]
#[command(after_help = "Examples:
  panaural serve office.room
  panaural serve office.room --network    # for a headset or a phone
  panaural serve                          # drop two photos on the page")]
pub struct Args {
    /// A room's folder, its TOML file, or a mesh. Without it, the page offers to scan one
    room: Option<PathBuf>,
    /// The port to listen on; 0 is any free one [default: 8360, or any free one if that is in use]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Let other devices in, over HTTPS and with a token
    #[arg(long)]
    network: bool,
    /// With --network, listen on this one address of the computer
    #[arg(long, value_name = "IP", requires = "network")]
    address: Option<IpAddr>,
    /// Listen with the head of this SOFA file, in place of the built-in KEMAR
    #[arg(long, value_name = "FILE")]
    hrtf: Option<PathBuf>,
    /// Where rooms that are scanned on the page are kept [default: the current folder]
    #[arg(short, long, value_name = "DIR", conflicts_with = "room")]
    output: Option<PathBuf>,
}

#[derive(Serialize)]
struct Listening<'a> {
    urls: Vec<String>,
    certificate_sha256: Option<&'a str>,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let hrtf = microphone::head(args.hrtf.as_deref())?;
    let server =
        Server::bind(if args.network { Reach::Network(args.address) } else { Reach::ThisComputer }, args.port)?;
    let start = match &args.room {
        Some(room) => {
            terminal.progress("opening the room", 0.0);
            let walkthrough = Walkthrough::open(room)?;
            walkthrough.warnings().iter().for_each(|warning| terminal.warn(warning));
            Start::Room(walkthrough.into())
        }
        None => {
            let folder = args.output.map_or_else(std::env::current_dir, std::path::absolute)?;
            ensure!(!folder.is_file(), "{} is a file; name a folder for the rooms", folder.display());
            Start::Scanning(folder)
        }
    };
    let application = viewer::router(start, &hrtf);
    let listening = Listening { urls: server.urls(), certificate_sha256: server.fingerprint() };
    terminal.result(&listening, || render(&listening))?;
    Ok(server.run(application)?)
}

fn render(listening: &Listening) -> String {
    let mut text = String::from("Put on headphones, and open\n\n");
    text.extend(listening.urls.iter().map(|url| format!("  {url}\n")));
    if let Some(fingerprint) = listening.certificate_sha256 {
        let _ = write!(
            text,
            "\nWhoever has that address can see and edit the room. The browser will warn of the certificate, which \
             panaural\nhas just made; go on all the same. Its SHA-256 is {fingerprint}.\n"
        );
    }
    text + "\nCtrl-C stops the viewer."
}
