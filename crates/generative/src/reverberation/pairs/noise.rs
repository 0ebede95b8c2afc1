//! Taking the steady noise out of a recorded room. A network would learn it as a tail that never ends.

use crate::reverberation::example::Example;
use crate::reverberation::spectra::PIECE_FRAMES;

/// In a pause, the room is this much louder than the dry sound can explain: 15 dB.
const UNEXPLAINED: f32 = 30.0;
/// Noise falls by less than this from one piece to the next, and a decay by more.
const STEADY: f32 = 1.6;
/// A decay of many seconds is steady too, so only pauses within this ratio of the faintest count.
const NEAR_FAINTEST: f32 = 3.0;
/// Whether sound stands out from the noise is judged over this many frames on each side.
const REACH: usize = 4;

/// A band with no pause is left as it is.
pub(super) fn without_noise(mut example: Example) -> Example {
    let energy = |bands: &[Vec<f32>]| bands.iter().map(|band| band.iter().sum::<f32>()).sum::<f32>();
    let gain = energy(&example.reverberant) / energy(&example.dry);
    for (dry, reverberant) in example.dry.iter().zip(&mut example.reverberant) {
        let Some(noise) = noise_power(dry, reverberant, gain) else { continue };
        let cleaned = reverberant.iter().enumerate().map(|(frame, power)| {
            let around = mean(&reverberant[frame.saturating_sub(REACH)..reverberant.len().min(frame + REACH + 1)]);
            if around > 2.0 * noise { power * (1.0 - noise / around) } else { 0.0 }
        });
        *reverberant = cleaned.collect();
    }
    example
}

/// The median over the faintest pauses.
fn noise_power(dry: &[f32], reverberant: &[f32], gain: f32) -> Option<f32> {
    let pieces = dry.chunks(PIECE_FRAMES).map(mean).zip(reverberant.chunks(PIECE_FRAMES).map(mean));
    let unexplained: Vec<_> = pieces.map(|(dry, heard)| (heard > UNEXPLAINED * gain * dry).then_some(heard)).collect();
    let pauses = unexplained.windows(2).filter_map(|pair| Some((pair[0]?, pair[1]?)));
    let steady = pauses.filter(|&(first, second)| first.max(second) < STEADY * first.min(second));
    let mut powers: Vec<f32> = steady.map(|(first, second)| (first + second) / 2.0).collect();
    powers.sort_by(f32::total_cmp);
    let faintest = *powers.first()?;
    powers.retain(|&power| power <= NEAR_FAINTEST * faintest);
    powers.get(powers.len() / 2).copied()
}

fn mean(powers: &[f32]) -> f32 {
    powers.iter().sum::<f32>() / powers.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reverberation::bands::Division;

    /// A sound of two pieces, and then a pause of six.
    fn cleaned(decay_per_frame: f32, noise: f32, dry_in_pause: f32) -> (Vec<f32>, Vec<f32>) {
        let frames = 0..8 * PIECE_FRAMES;
        let dry: Vec<f32> = frames.clone().map(|frame| if frame < 86 { 1.0 } else { dry_in_pause }).collect();
        let room = frames.map(|frame| 5.0 * (decay_per_frame.powi(frame.saturating_sub(86) as i32) + dry_in_pause));
        let reverberant = vec![room.clone().map(|power| power + noise).collect()];
        let example = without_noise(Example { division: Division::Third, dry: vec![dry], reverberant, lead_in: 0 });
        (room.collect(), example.reverberant.concat())
    }

    #[test]
    fn the_noise_goes_and_the_decay_above_it_stays() {
        let (room, found) = cleaned(0.9, 0.005, 0.0);
        assert!(room[..145].iter().zip(&found).all(|(room, found)| (found / room - 1.0).abs() < 0.05));
        assert!(found[160..].iter().all(|&power| power == 0.0));
    }

    #[test]
    fn neither_a_long_decay_nor_faint_steady_sound_is_noise() {
        for (room, found) in [cleaned(0.98, 0.0, 0.0), cleaned(0.9, 0.0, 0.001)] {
            assert_eq!(found, room);
        }
    }
}
