//! Measured figures, printed beside their targets.

#[derive(Default)]
pub struct Figures {
    met: usize,
    missed: usize,
    known_misses: usize,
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

    /// A figure that is known to miss its target, as `docs/figures.md` says. It fails the run only beyond `worst`.
    pub fn known_miss(&mut self, what: &str, value: f64, limit: f64, worst: f64, unit: &str) {
        if value > limit && value <= worst {
            self.known_misses += 1;
            println!("MISSED {what}: {value:.3} {unit} (at most {limit}; known, and fails the run beyond {worst})");
        } else {
            self.at_most(what, value, limit, unit);
        }
    }

    pub fn verdict(self) -> anyhow::Result<()> {
        println!(
            "{} figures met their targets, {} are known misses, {} newly missed",
            self.met, self.known_misses, self.missed
        );
        anyhow::ensure!(self.missed == 0, "some figures missed their targets");
        Ok(())
    }
}
