use crate::figures::Figures;
use crate::workshop::Workshop;

pub fn measure(_workshop: &Workshop, _figures: &mut Figures) -> anyhow::Result<()> {
    Ok(())
}
