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
        self.judge(value <= limit, &format!("{what}: {value:.3} {unit} (at most {limit})"));
    }

    pub fn at_least(&mut self, what: &str, value: f64, limit: f64, unit: &str) {
        self.judge(value >= limit, &format!("{what}: {value:.3} {unit} (at least {limit})"));
    }

    fn judge(&mut self, is_met: bool, figure: &str) {
        *(if is_met { &mut self.met } else { &mut self.missed }) += 1;
        println!("{} {figure}", if is_met { "met   " } else { "MISSED" });
    }

    /// A figure that is known to miss its target, as `docs/figures.md` says. It fails the run only beyond `worst`.
    pub fn known_miss(&mut self, what: &str, value: f64, limit: f64, worst: f64, unit: &str) {
        let is_ceiling = worst > limit;
        let meets = |bound| if is_ceiling { value <= bound } else { value >= bound };
        let figure = format!("{what}: {value:.3} {unit} (at {} {limit}", if is_ceiling { "most" } else { "least" });
        if !meets(limit) && meets(worst) {
            self.known_misses += 1;
            println!("MISSED {figure}; known, and fails the run beyond {worst})");
        } else {
            self.judge(meets(limit), &format!("{figure})"));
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
