//! Measured figures, printed beside their targets.

#[derive(Default)]
pub struct Figures {
    met: usize,
    missed: usize,
}

impl Figures {
    /// A figure that has no target.
    pub fn note(&mut self, what: &str, value: f64, unit: &str) {
        println!("       {what}: {value:.3} {unit}");
    }

    pub fn at_most(&mut self, what: &str, value: f64, limit: f64, unit: &str) {
        let is_met = value <= limit;
        *(if is_met { &mut self.met } else { &mut self.missed }) += 1;
        println!("{} {what}: {value:.3} {unit} (at most {limit})", if is_met { "met   " } else { "MISSED" });
    }

    pub fn verdict(self) -> anyhow::Result<()> {
        println!("figures: {} passed, {} failed", self.met, self.missed);
        anyhow::ensure!(self.missed == 0, "some figures missed their targets");
        Ok(())
    }
}
