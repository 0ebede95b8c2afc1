//! Stepping the pressure through time (FDTD), with the seven-point stencil.
//!
//! Every node's next value is a fixed expression of the last two fields, so neither the number of threads nor the width of
//! the vectors changes a bit of it.

use std::f64::consts::TAU;
use std::ops::Range;

use panaural_signal::{Band, vectorised};
use rayon::prelude::*;

use super::admittance::{QUALITY, Walls};
use super::lattice::{Lattice, Rim};

/// The square of the Courant number is at most a third in free air. Nodes that would need less than the least get more mass.
pub const COURANT_SQUARED: Range<f32> = 0.25..0.332;
const LANES: usize = 8;
/// Plain nodes with no more than so many others between them are stepped as one run. Nothing reads what that writes in between.
const BRIDGED: usize = 24;
/// So many nodes are worth waking a thread for.
const SLAB_NODES: usize = 1 << 17;

type Lanes<T = f32> = [T; LANES];

pub struct Scheme {
    /// Steps in a second.
    pub rate: u32,
    pub courant_squared: f32,
    /// From a node to the next row, and to the next layer.
    strides: [usize; 2],
    /// The feedback of each octave's resonance.
    poles: Vec<[f32; 2]>,
    slabs: Vec<Slab>,
    pub now: Vec<f32>,
    before: Vec<f32>,
}

/// The work on [`SLAB_NODES`] nodes in a row.
#[derive(Default)]
struct Slab {
    runs: Vec<Range<usize>>,
    rims: Vec<Rims>,
    /// For each of `rims`, one for each octave.
    resonances: Vec<Resonance>,
}

/// Some nodes at walls. The coefficients give the change from the last field to the next.
#[derive(Default)]
struct Rims {
    nodes: Lanes<u32>,
    springs: [Lanes; 6],
    inertia: Lanes,
    /// Of the resonances' outputs.
    coupling: Lanes,
    before: Lanes,
}

/// A band-pass filter on the pressure's change, in the transposed direct form.
#[derive(Default)]
struct Resonance {
    gain: Lanes,
    states: [Lanes; 2],
}

impl Scheme {
    /// The rate is a multiple of `stride`.
    pub fn new(lattice: &Lattice, walls: &Walls, speed_of_sound: f32, stride: u32) -> Self {
        // By Gershgorin's theorem, no mode then swings faster than the steps can follow.
        let stable = lattice.rims.iter().map(|rim| 1.998 * rim.mass / rim.springs.iter().sum::<f32>());
        let courant = stable.fold(COURANT_SQUARED.end, f32::min).max(COURANT_SQUARED.start).sqrt();
        let rate = ((speed_of_sound / (courant * lattice.step_m)).ceil() as u32).next_multiple_of(stride);
        let courant = speed_of_sound / (lattice.step_m * rate as f32);
        let band_pass = |band: &Band| {
            let (sine, cosine) = (TAU * band.centre_hz() / f64::from(rate)).sin_cos();
            let width = sine / (2.0 * QUALITY);
            [width, -2.0 * cosine, 1.0 - width].map(|coefficient| (coefficient / (1.0 + width)) as f32)
        };
        let filters: Vec<[f32; 3]> = Band::ALL[..walls.octaves].iter().map(band_pass).collect();
        let [.., row, _, layer] = lattice.offsets().map(|offset| offset as usize);
        let mut scheme = Self {
            rate,
            courant_squared: courant * courant,
            strides: [row, layer],
            poles: filters.iter().map(|&[_, first, second]| [first, second]).collect(),
            slabs: (0..lattice.len().div_ceil(SLAB_NODES)).map(|_| Slab::default()).collect(),
            now: vec![0.0; lattice.len()],
            before: vec![0.0; lattice.len()],
        };
        let mut rims = lattice.rims.iter().peekable();
        for node in lattice.air.iter().filter(|&&node| rims.next_if(|rim| rim.node == node).is_none()) {
            let (node, runs) = (*node as usize, &mut scheme.slabs[*node as usize / SLAB_NODES].runs);
            match runs.last_mut() {
                Some(run) if node <= run.end + BRIDGED => run.end = node + 1,
                _ => runs.push(node..node + 1),
            }
        }
        let slab_of = |rim: &Rim| rim.node as usize / SLAB_NODES;
        for group in lattice.rims.chunk_by(|a, b| slab_of(a) == slab_of(b)).flat_map(|own| own.chunks(LANES)) {
            let mut packed = Rims::default();
            let mut resonances: Vec<Resonance> = filters.iter().map(|_| Resonance::default()).collect();
            // A short group is filled with its last node, which is then computed several times over.
            for (lane, rim) in (0..LANES).map(|lane| (lane, &group[lane.min(group.len() - 1)])) {
                let (admittance, mass) = (walls.of(&rim.walls), scheme.mass(rim));
                let mut at_once = admittance.constant / 2.0;
                for ((resonance, [gain, ..]), weight) in
                    resonances.iter_mut().zip(&filters).zip(admittance.resonances.0)
                {
                    resonance.gain[lane] = weight * gain / 2.0;
                    at_once += resonance.gain[lane];
                }
                let scale = (mass + courant * at_once).recip();
                (packed.nodes[lane], packed.inertia[lane], packed.coupling[lane]) =
                    (rim.node, 2.0 * mass * scale, courant * scale);
                (0..6).for_each(|way| packed.springs[way][lane] = rim.springs[way] * scheme.courant_squared * scale);
            }
            let slab = &mut scheme.slabs[slab_of(&group[0])];
            slab.rims.push(packed);
            slab.resonances.extend(resonances);
        }
        scheme
    }

    pub fn mass(&self, rim: &Rim) -> f32 {
        rim.mass.max(self.courant_squared * rim.springs.iter().sum::<f32>() / 1.998)
    }

    pub fn step(&mut self, is_parallel: bool) {
        let Self { now, before, slabs, poles, strides, courant_squared, .. } = self;
        let advance = |(number, (slab, next)): (usize, (&mut Slab, &mut [f32]))| {
            vectorised(
                #[inline(always)]
                || {
                    slab.step_air(now, next, number * SLAB_NODES, *strides, *courant_squared);
                    slab.step_rims(now, next, number * SLAB_NODES, *strides, poles);
                },
            );
        };
        if is_parallel && slabs.len() > 1 {
            slabs.par_iter_mut().zip(before.par_chunks_mut(SLAB_NODES)).enumerate().for_each(advance);
        } else {
            slabs.iter_mut().zip(before.chunks_mut(SLAB_NODES)).enumerate().for_each(advance);
        }
        std::mem::swap(now, before);
    }
}

/// In both, `next` starts at the node `first`, and holds the last field until it is written.
impl Slab {
    #[inline(always)]
    fn step_air(&self, now: &[f32], next: &mut [f32], first: usize, [row, layer]: [usize; 2], courant_squared: f32) {
        for &Range { start, end } in &self.runs {
            let next = &mut next[start - first..end - first];
            let from = |start: usize| &now[start..][..next.len()];
            let (own, west, east) = (from(start), from(start - 1), from(start + 1));
            let (south, north, below, above) =
                (from(start - row), from(start + row), from(start - layer), from(start + layer));
            for at in 0..next.len() {
                let round = (west[at] + east[at]) + (south[at] + north[at]) + (below[at] + above[at]);
                next[at] = (2.0 * own[at] - next[at]) + courant_squared * (round - 6.0 * own[at]);
            }
        }
    }

    #[inline(always)]
    fn step_rims(&mut self, now: &[f32], next: &mut [f32], first: usize, [row, layer]: [usize; 2], poles: &[[f32; 2]]) {
        // With all seven views equally long, a node's index is checked once.
        let from = |start: usize| &now[start..][..now.len() - 2 * layer];
        let (own, views) = (
            from(layer),
            [from(layer - 1), from(layer + 1), from(layer - row), from(layer + row), from(0), from(2 * layer)],
        );
        for (rims, resonances) in self.rims.iter_mut().zip(self.resonances.chunks_exact_mut(poles.len())) {
            let (mut pressure, mut round, mut change) = ([0.0; LANES], [[0.0; LANES]; 6], [0.0; LANES]);
            for lane in 0..LANES {
                let at = rims.nodes[lane] as usize - layer;
                pressure[lane] = own[at];
                (0..6).for_each(|way| round[way][lane] = views[way][at]);
            }
            for lane in 0..LANES {
                change[lane] = rims.inertia[lane] * (pressure[lane] - rims.before[lane]);
            }
            for (springs, round) in rims.springs.iter().zip(round) {
                (0..LANES).for_each(|lane| change[lane] += springs[lane] * (round[lane] - pressure[lane]));
            }
            for resonance in &*resonances {
                (0..LANES).for_each(|lane| change[lane] -= rims.coupling[lane] * resonance.states[0][lane]);
            }
            for (Resonance { gain, states }, [first_pole, second_pole]) in resonances.iter_mut().zip(poles) {
                for lane in 0..LANES {
                    let input = gain[lane] * change[lane];
                    let output = input + states[0][lane];
                    states[0][lane] = states[1][lane] - first_pole * output;
                    states[1][lane] = -input - second_pole * output;
                }
            }
            (0..LANES).for_each(|lane| next[rims.nodes[lane] as usize - first] = rims.before[lane] + change[lane]);
            rims.before = pressure;
        }
    }
}
