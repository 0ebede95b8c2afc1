//! Stepping the pressure through time (FDTD), with the seven-point stencil.
//!
//! Every node's next value is a fixed expression of the last two fields, so neither the number of threads nor the width of
//! the vectors changes a bit of it.

use std::f64::consts::TAU;
use std::ops::Range;

use panaural_signal::Band;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::admittance::{QUALITY, Walls};
use super::lattice::{Lattice, Rim};

/// The square of the Courant number is at most a third in free air. Nodes that would need less than the least get more mass.
pub const COURANT_SQUARED: Range<f32> = 0.25..0.332;
const LANES: usize = 16;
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
#[repr(C, align(64))]
struct Rims {
    nodes: Lanes<u32>,
    springs: [Lanes; 6],
    inertia: Lanes,
    /// Of the resonances' outputs.
    coupling: Lanes,
    before: Lanes,
    /// Whether the nodes follow each other, so that they are read and written as one vector.
    is_row: bool,
}

/// A band-pass filter on the pressure's change, in the transposed direct form.
#[derive(Default)]
#[repr(align(64))]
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
        for group in lattice.rims.chunk_by(|a, b| slab_of(a) == slab_of(b)).flat_map(groups) {
            let is_row = group[group.len() - 1].node - group[0].node + 1 == LANES as u32 && group.len() == LANES;
            let mut packed = Rims { is_row, ..Rims::default() };
            let mut resonances: Vec<Resonance> = filters.iter().map(|_| Resonance::default()).collect();
            // A short group is filled with its last node, which is then computed several times over.
            for (lane, rim) in (0..LANES).map(|lane| (lane, group[lane.min(group.len() - 1)])) {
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
            let slab = &mut scheme.slabs[slab_of(group[0])];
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
            let (first, strides, courant_squared) = (number * SLAB_NODES, *strides, *courant_squared);
            pulp::Arch::new().dispatch(Step { slab, now, next, first, strides, poles, courant_squared });
        };
        if is_parallel && slabs.len() > 1 {
            slabs.par_iter_mut().zip(before.par_chunks_mut(SLAB_NODES)).enumerate().for_each(advance);
        } else {
            slabs.iter_mut().zip(before.chunks_mut(SLAB_NODES)).enumerate().for_each(advance);
        }
        std::mem::swap(now, before);
    }
}

impl Rims {
    /// The view starts at the node `first`.
    #[inline(always)]
    fn read(&self, view: &[f32], first: usize) -> Lanes {
        if self.is_row {
            return *view[self.nodes[0] as usize - first..].first_chunk().expect("the row lies in the lattice");
        }
        let mut values = [0.0; LANES];
        for (value, &node) in values.iter_mut().zip(&self.nodes) {
            *value = view[node as usize - first];
        }
        values
    }
}

/// Nodes that follow each other are kept together. The last group of such a row overlaps the one before it.
fn groups(rims: &[Rim]) -> Vec<Vec<&Rim>> {
    let (mut groups, mut loose) = (Vec::new(), Vec::new());
    for row in rims.chunk_by(|a, b| a.node + 1 == b.node) {
        let whole = match row.len() {
            ..LANES => 0,
            length if length % LANES < LANES / 4 => length - length % LANES,
            length => length,
        };
        groups.extend((0..whole).step_by(LANES).map(|first| Vec::from_iter(&row[first.min(whole - LANES)..][..LANES])));
        loose.extend(&row[whole..]);
    }
    groups.extend(loose.chunks(LANES).map(<[_]>::to_vec));
    groups
}

/// One step of one slab.
struct Step<'a> {
    slab: &'a mut Slab,
    now: &'a [f32],
    /// It starts at the node `first`, and holds the last field until it is written.
    next: &'a mut [f32],
    first: usize,
    strides: [usize; 2],
    poles: &'a [[f32; 2]],
    courant_squared: f32,
}

impl WithSimd for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        self.in_air();
        self.at_walls(simd);
    }
}

impl Step<'_> {
    #[inline(always)]
    fn in_air(&mut self) {
        let Self { now, first, strides: [row, layer], courant_squared, .. } = *self;
        for &Range { start, end } in &self.slab.runs {
            let next = &mut self.next[start - first..end - first];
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

    /// Left to itself, the compiler would vectorise across the resonances, which takes twice as long.
    #[inline(always)]
    fn at_walls<S: Simd>(&mut self, simd: S) {
        let Self { now, first, strides: [row, layer], poles, .. } = *self;
        let from = |start: usize| &now[start..][..now.len() - 2 * layer];
        let (own, views) = (
            from(layer),
            [from(layer - 1), from(layer + 1), from(layer - row), from(layer + row), from(0), from(2 * layer)],
        );
        for (rims, resonances) in self.slab.rims.iter_mut().zip(self.slab.resonances.chunks_exact_mut(poles.len())) {
            let (pressures, mut rounds, mut stepped) = (rims.read(own, layer), [[0.0; LANES]; 6], [0.0; LANES]);
            for (round, view) in rounds.iter_mut().zip(views) {
                *round = rims.read(view, layer);
            }
            for (part, stepped) in S::as_mut_simd_f32s(&mut stepped).0.iter_mut().enumerate() {
                let of = |lanes: &Lanes| S::as_simd_f32s(lanes).0[part];
                let (pressure, mut ringing) = (of(&pressures), simd.splat_f32s(0.0));
                let mut change = simd.mul_f32s(of(&rims.inertia), simd.sub_f32s(pressure, of(&rims.before)));
                for (springs, round) in rims.springs.iter().zip(&rounds) {
                    change = simd.add_f32s(change, simd.mul_f32s(of(springs), simd.sub_f32s(of(round), pressure)));
                }
                for resonance in &*resonances {
                    ringing = simd.add_f32s(ringing, of(&resonance.states[0]));
                }
                change = simd.sub_f32s(change, simd.mul_f32s(of(&rims.coupling), ringing));
                for (Resonance { gain, states }, poles) in resonances.iter_mut().zip(poles) {
                    let input = simd.mul_f32s(of(gain), change);
                    let output = simd.add_f32s(input, of(&states[0]));
                    let [first, second] = [simd.splat_f32s(poles[0]), simd.splat_f32s(-poles[1])];
                    let later = simd.sub_f32s(simd.mul_f32s(second, output), input);
                    S::as_mut_simd_f32s(&mut states[0]).0[part] =
                        simd.sub_f32s(of(&states[1]), simd.mul_f32s(first, output));
                    S::as_mut_simd_f32s(&mut states[1]).0[part] = later;
                }
                *stepped = simd.add_f32s(of(&rims.before), change);
            }
            if rims.is_row {
                self.next[rims.nodes[0] as usize - first..][..LANES].copy_from_slice(&stepped);
            } else {
                for (&node, value) in rims.nodes.iter().zip(stepped) {
                    self.next[node as usize - first] = value;
                }
            }
            rims.before = pressures;
        }
    }
}
