use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Terminal) -> anyhow::Result<()> {
    anyhow::bail!("`materials` is not built yet")
}
