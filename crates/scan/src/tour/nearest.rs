//! The descriptors that are each other's nearest, by the sum of absolute differences.

use panaural_signal::vectorised;

use super::features::Descriptor;

/// The nearest descriptor must be so much nearer than the next.
const RATIO: f32 = 0.85;
const LANES: usize = 64;

/// The indices of each pair.
pub(super) fn mutual_nearest<'a>(own: impl Iterator<Item = &'a Descriptor>, theirs: &[Descriptor]) -> Vec<[usize; 2]> {
    // With each value of many descriptors side by side, no sum runs across a vector.
    let side_by_side = |block: &[Descriptor]| -> [[u8; LANES]; size_of::<Descriptor>()] {
        std::array::from_fn(|value| std::array::from_fn(|lane| block.get(lane).map_or(0, |each| each[value])))
    };
    let blocks: Vec<_> = theirs.chunks(LANES).map(side_by_side).collect();
    // A key is a distance above an index, so that the least key names the nearest.
    let (mut keys, mut nearest_own) = (vec![0; theirs.len()], vec![u32::MAX; theirs.len()]);
    let (mut distances, mut clear) = (vec![[0u16; LANES]; blocks.len()], Vec::new());
    vectorised(
        #[inline(always)]
        || {
            for (descriptor, index) in own.zip(0..) {
                for (block, distances) in blocks.iter().zip(&mut distances) {
                    let mut sums = [0u16; LANES];
                    for (others, &value) in block.iter().zip(descriptor) {
                        for lane in 0..LANES {
                            // `abs_diff` would be worked out in 32 bits.
                            let difference = others[lane].max(value).wrapping_sub(others[lane].min(value));
                            sums[lane] = sums[lane].wrapping_add(difference.into());
                        }
                    }
                    *distances = sums;
                }
                let each = keys.iter_mut().zip(&mut nearest_own).zip(distances.as_flattened()).enumerate();
                for (place, ((key, nearest), &distance)) in each {
                    let high = u32::from(distance) << 16;
                    (*key, *nearest) = (high | place as u32, (*nearest).min(high | index));
                }
                let best = keys.iter().fold(u32::MAX, |least, &key| least.min(key));
                let next =
                    keys.iter().fold(u32::MAX, |least, &key| least.min(if key == best { u32::MAX } else { key }));
                if ((best >> 16) as f32) < RATIO * (next >> 16) as f32 {
                    clear.push([index as usize, usize::from(best as u16)]);
                }
            }
        },
    );
    clear.retain(|&[index, place]| usize::from(nearest_own[place] as u16) == index);
    clear
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_descriptor_is_paired_with_its_noisy_copy_unless_it_has_two() {
        let mut random = fastrand::Rng::with_seed(1);
        let own: Vec<Descriptor> = (0..100).map(|_| std::array::from_fn(|_| random.u8(..200))).collect();
        let mut copy = |each: &Descriptor| each.map(|value| value + random.u8(..20));
        let theirs: Vec<Descriptor> = own.iter().rev().chain(&own[..1]).map(&mut copy).collect();
        let expected: Vec<[usize; 2]> = (1..100).map(|index| [index, 99 - index]).collect();
        assert_eq!(mutual_nearest(own.iter(), &theirs), expected);
        assert!(mutual_nearest(own.iter(), &[]).is_empty());
    }
}
