use crate::figures::Figures;
use crate::workshop::Workshop;

pub fn measure(_: &Workshop, _: &mut Figures) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
