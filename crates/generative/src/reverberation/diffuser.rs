//! Sound for a tail to be made of. The networks give levels and no phases, and gain alone cannot make silence ring.

use super::spectra::{HOP, RATE};

const LINES: usize = 16;
/// All delays are primes. These scatter the sound first, so that the tail is dense from its start.
const SCATTERING_DELAYS: [[usize; LINES]; 2] = [
    [2, 37, 67, 109, 149, 173, 223, 251, 293, 337, 367, 419, 443, 491, 523, 569],
    [643, 5, 971, 281, 797, 139, 1103, 431, 61, 883, 353, 1039, 211, 719, 499, 577],
];
/// None is shorter than a hop, so a whole hop can go round at once.
const LOOP_DELAYS: [usize; LINES] =
    [263, 409, 587, 769, 977, 1193, 1427, 1669, 1931, 2221, 2521, 2837, 3181, 3533, 3907, 4297];
/// A bit for each line. The pattern is equally far from all rows of the Hadamard matrix, so no line is favoured.
const SIGNS: u16 = 0x7888;
/// Anything fainter becomes zero, since subnormal numbers are slow.
const FAINTEST: f32 = 1e-12;

type Hops = [[f32; HOP]; LINES];

/// A feedback delay network that decays alike at all frequencies, and has an energy of 1 with its direct sound.
#[derive(Clone)]
pub(super) struct Diffuser {
    scattering: [Delays; 2],
    feedback: Delays,
    losses: [f32; LINES],
    direct_gain: f32,
    tail_gain: f32,
}

/// In each line, the oldest sample comes first.
#[derive(Clone)]
struct Delays([Vec<f32>; LINES]);

impl Delays {
    fn new(lengths: [usize; LINES]) -> Self {
        Self(lengths.map(|length| vec![0.0; length]))
    }

    fn put(&mut self, hops: &Hops) {
        self.0.iter_mut().zip(hops).for_each(|(line, hop)| line.extend(hop));
    }

    fn take(&mut self) -> Hops {
        self.0.each_mut().map(|line| {
            let hop = *line.first_chunk().expect("the line holds a hop");
            line.drain(..HOP);
            hop
        })
    }
}

impl Diffuser {
    /// `tail_share` is the share of the energy that is not direct.
    pub fn new(reverberation_time_s: f32, tail_share: f32) -> Self {
        let losses = LOOP_DELAYS.map(|delay| 1e-3f32.powf(delay as f32 / RATE as f32 / reverberation_time_s));
        // Each round keeps this share of the energy in the lines, and all rounds are heard.
        let kept = losses.iter().map(|loss| loss * loss).sum::<f32>() / LINES as f32;
        let tail_energy = LINES as f32 / (1.0 - kept);
        Self {
            scattering: SCATTERING_DELAYS.map(Delays::new),
            feedback: Delays::new(LOOP_DELAYS),
            losses,
            direct_gain: (1.0 - tail_share).sqrt(),
            tail_gain: (tail_share / tail_energy).sqrt(),
        }
    }

    pub fn process(&mut self, dry: &[f32; HOP]) -> [f32; HOP] {
        let sign = |line: usize| if SIGNS >> line & 1 == 1 { -1.0 } else { 1.0 };
        let mut scattered: Hops = std::array::from_fn(|line| dry.map(|sample| sign(line) * sample));
        for delays in &mut self.scattering {
            delays.put(&scattered);
            scattered = delays.take();
            hadamard(&mut scattered);
        }

        let mut circling = self.feedback.take();
        for (hop, loss) in circling.iter_mut().zip(self.losses) {
            *hop = hop.map(|sample| if sample.abs() < FAINTEST { 0.0 } else { sample * loss });
        }
        hadamard(&mut circling);
        circling.as_flattened_mut().iter_mut().zip(scattered.as_flattened()).for_each(|(sum, sample)| *sum += sample);
        let mut output = dry.map(|sample| sample * self.direct_gain);
        for (line, hop) in circling.iter().enumerate() {
            output.iter_mut().zip(hop).for_each(|(sum, sample)| *sum += self.tail_gain * sign(line) * sample);
        }
        self.feedback.put(&circling);
        output
    }
}

/// Mixes each line into all, and keeps the energy.
fn hadamard(lines: &mut [[f32; HOP]]) {
    let (first, second) = lines.split_at_mut(lines.len() / 2);
    if first.is_empty() {
        return;
    }
    for (a, b) in first.as_flattened_mut().iter_mut().zip(second.as_flattened_mut()) {
        (*a, *b) = ((*a + *b) * std::f32::consts::FRAC_1_SQRT_2, (*a - *b) * std::f32::consts::FRAC_1_SQRT_2);
    }
    hadamard(first);
    hadamard(second);
}

#[cfg(test)]
mod tests {
    use panaural_signal::analysis::analyze_band;
    use panaural_signal::{Audio, Band};

    use super::*;

    #[test]
    fn it_rings_as_long_and_as_loud_as_it_was_told() {
        for time_s in [0.3, 2.0] {
            let mut diffuser = Diffuser::new(time_s, 0.6);
            let click = |hop: usize| std::array::from_fn(|index| f32::from(hop + index == 0));
            let response: Vec<f32> = (0..500).flat_map(|hop| diffuser.process(&click(hop))).collect();
            let t30_s = analyze_band(&response, RATE, Band::Hz2000).t30_s.unwrap();
            assert!((t30_s / f64::from(time_s) - 1.0).abs() < 0.1, "{t30_s} s");
            assert!((response[0].powi(2) - 0.4).abs() < 1e-5);
            assert!((Audio::mono(RATE, response).energy() - 1.0).abs() < 0.1);
        }
    }
}
