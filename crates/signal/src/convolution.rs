//! Convolution of whole signals.

use realfft::RealFftPlanner;

/// The full convolution: one sample shorter than both signals together, or empty if either is.
pub fn convolve(first: &[f32], second: &[f32]) -> Vec<f32> {
    let (short, long) = if first.len() <= second.len() { (first, second) } else { (second, first) };
    if short.is_empty() {
        return Vec::new();
    }
    let mut output = vec![0.0; short.len() + long.len() - 1];
    // Overlap-add costs least with transforms a few times as long as the shorter signal.
    let size = (4 * short.len()).max(256).min(output.len() + 1).next_power_of_two();
    let hop = size - short.len() + 1;
    let mut planner = RealFftPlanner::<f32>::new();
    let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
    let (mut time, mut filter, mut spectrum) =
        (forward.make_input_vec(), forward.make_output_vec(), forward.make_output_vec());

    time.iter_mut().zip(short).for_each(|(slot, sample)| *slot = sample / size as f32);
    forward.process(&mut time, &mut filter).expect("the buffers come from the plan");
    for (index, piece) in long.chunks(hop).enumerate() {
        time[..piece.len()].copy_from_slice(piece);
        time[piece.len()..].fill(0.0);
        forward.process(&mut time, &mut spectrum).expect("the buffers come from the plan");
        spectrum.iter_mut().zip(&filter).for_each(|(bin, gain)| *bin *= gain);
        (spectrum[0].im, spectrum[size / 2].im) = (0.0, 0.0);
        inverse.process(&mut spectrum, &mut time).expect("the buffers come from the plan");
        let filled = &time[..piece.len() + short.len() - 1];
        output[index * hop..].iter_mut().zip(filled).for_each(|(sum, sample)| *sum += sample);
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_sum_that_defines_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for (first, second) in [(1, 1), (1, 700), (33, 2000), (512, 513), (300, 7)] {
            let mut noise = |count| (0..count).map(|_| random.f32() - 0.5).collect::<Vec<f32>>();
            let (first, second) = (noise(first), noise(second));
            let mut expected = vec![0.0; first.len() + second.len() - 1];
            for (i, a) in first.iter().enumerate() {
                second.iter().enumerate().for_each(|(j, b)| expected[i + j] += a * b);
            }
            let found = convolve(&first, &second);
            assert_eq!(found.len(), expected.len());
            assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4));
        }
        assert!(convolve(&[], &[1.0]).is_empty());
    }
}
