use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _terminal: &Terminal) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
