//! A room's lowest modes: the eigenvectors of its lattice, by subspace iteration with a Chebyshev filter.

use std::f64::consts::{LN_10, TAU};

use glam::Vec3;
use nalgebra::{Complex, DMatrix};
use panaural_room::FreeAir;
use panaural_signal::vectorised;
use serde::Serialize;

use super::admittance::Walls;
use super::lattice::Lattice;
use super::probe::Probe;
use crate::scene::Scene;

const NODES: f32 = 24_000.0;
const LISTED: usize = 20;
/// Those beyond the listed ones speed the iteration.
const VECTORS: usize = 32;
const ROUNDS: usize = 6;
/// The filter lifts the lowest mode over those beyond the subspace by about e to this power, which single floats can hold.
const GAIN_NEPERS: f32 = 6.0;
/// The lattice's waves are slow by this times the square of their phase across a step, in the mean over a room's modes.
const DISPERSION: f64 = 0.7 / 24.0;

type Values = [f32; VECTORS];

#[derive(Clone, Debug, Serialize)]
pub struct Mode {
    pub frequency_hz: f32,
    /// `None` if nothing absorbs.
    pub t60_s: Option<f32>,
    /// How strongly the source drives it and the listener hears it, against its mean over the room.
    pub level_db: f32,
    /// The shares of its flow that run along x, y and z.
    pub along: Vec3,
}

/// A node of air, with its neighbours by their places in the air.
struct Node {
    mass: f32,
    springs: [(usize, f32); 6],
}

/// Those of the closed room that holds the source, by rising frequency. The walls' admittance damps and shifts each as a small
/// perturbation would.
pub(crate) fn modes(scene: &Scene, air: &FreeAir, source: Vec3, listener: Vec3) -> Vec<Mode> {
    let own = air.closed_room_at(Some(source));
    let lattice = Lattice::new(scene, own.bounds(), (own.rough_volume_m3() / NODES).cbrt(), source);
    if lattice.air.len() < 8 * VECTORS {
        return Vec::new();
    }
    let node = |&node: &u32| {
        let (mass, springs) = lattice.rim(node).map_or((1.0, [1.0; 6]), |rim| (rim.mass, rim.springs));
        let beside =
            |way: usize| if springs[way] > 0.0 { node.wrapping_add_signed(lattice.offsets()[way]) } else { node };
        // As in the time steps, no node may be much quicker than those of free air.
        let mass = mass.max(springs.iter().sum::<f32>() / 8.0).max(1e-3);
        Node { mass, springs: std::array::from_fn(|way| (lattice.place_in_air(beside(way)), springs[way])) }
    };
    let nodes: Vec<Node> = lattice.air.iter().map(node).collect();
    let (eigenvalues, shapes) = lowest(&nodes);

    let (step_s, volume) = (f64::from(lattice.step_m / scene.speed_of_sound), lattice.volume_and_area().0);
    let hz =
        |number: usize| eigenvalues[number].max(0.0).sqrt() * (1.0 + DISPERSION * eigenvalues[number]) / (TAU * step_s);
    let walls = Walls::new(scene, &lattice, hz(LISTED) as f32);
    let at_rims: Vec<_> =
        lattice.rims.iter().map(|rim| (lattice.place_in_air(rim.node), walls.of(&rim.walls))).collect();
    let probes = [source, listener].map(|point| Probe::at(scene, &lattice, point));
    let mode = |number: usize| {
        let loss = at_rims
            .iter()
            .map(|(place, admittance)| admittance.at(hz(number)) * f64::from(shapes[*place][number].powi(2)));
        let damping = loss.sum::<Complex<f64>>() / (2.0 * step_s);
        let value = |probe: &Option<Probe>| {
            probe.as_ref().map_or(0.0, |probe| probe.read(|node| shapes[lattice.place_in_air(node)][number]).w)
        };
        let flow = |axis: usize| {
            let energy = |(node, own): (&Node, &Values)| {
                let (beside, spring) = node.springs[2 * axis];
                spring * (shapes[beside][number] - own[number]).powi(2)
            };
            nodes.iter().zip(&shapes).map(energy).sum::<f32>()
        };
        let along = Vec3::from([0, 1, 2].map(flow));
        Mode {
            frequency_hz: (hz(number) - damping.im / TAU) as f32,
            t60_s: (damping.re > 0.0).then(|| (3.0 * LN_10 / damping.re) as f32),
            level_db: 20.0 * (volume * value(&probes[0]) * value(&probes[1])).abs().max(1e-3).log10(),
            along: along / along.element_sum(),
        }
    };
    // The first is the steady pressure.
    let mut modes: Vec<Mode> = (1..=LISTED).map(mode).collect();
    modes.sort_by(|a, b| a.frequency_hz.total_cmp(&b.frequency_hz));
    modes
}

/// The rising eigenvalues, as squared phases across a step, and by node the shapes, whose squares times the masses sum to 1.
fn lowest(nodes: &[Node]) -> (Vec<f64>, Vec<Values>) {
    let highest = nodes
        .iter()
        .map(|node| 2.0 * node.springs.iter().map(|spring| spring.1).sum::<f32>() / node.mass)
        .fold(0.0, f32::max);
    let mut random = fastrand::Rng::with_seed(1);
    let mut shapes: Vec<Values> = nodes.iter().map(|_| std::array::from_fn(|_| random.f32() - 0.5)).collect();
    // Weyl's law tells about where the subspace ends.
    let (mut edge, mut eigenvalues) = ((59.2 * VECTORS as f32 / nodes.len() as f32).powf(2.0 / 3.0), Vec::new());
    for _ in 0..ROUNDS {
        let (middle, half) = (highest.midpoint(edge), (highest - edge) / 2.0);
        let mut before = vec![[0.0; VECTORS]; nodes.len()];
        for degree in 0..(GAIN_NEPERS / (middle / half).acosh()).clamp(2.0, 400.0) as usize {
            let factor = if degree == 0 { 1.0 } else { 2.0 } / half;
            vectorised(
                #[inline(always)]
                || {
                    for ((node, own), next) in nodes.iter().zip(&shapes).zip(&mut before) {
                        let pulled = node.acceleration(own, &shapes);
                        (0..VECTORS).for_each(|at| next[at] = factor * (pulled[at] - middle * own[at]) - next[at]);
                    }
                },
            );
            std::mem::swap(&mut shapes, &mut before);
        }
        eigenvalues = rayleigh_ritz(nodes, &mut shapes);
        edge = (eigenvalues[VECTORS - 1] as f32).min(highest / 2.0);
    }
    (eigenvalues, shapes)
}

impl Node {
    #[inline(always)]
    fn acceleration(&self, own: &Values, shapes: &[Values]) -> Values {
        let mut sum = [0.0; VECTORS];
        for (beside, spring) in self.springs {
            let (other, rate) = (&shapes[beside], spring / self.mass);
            (0..VECTORS).for_each(|at| sum[at] += rate * (own[at] - other[at]));
        }
        sum
    }
}

/// Turns the shapes into the best eigenvectors that they span.
fn rayleigh_ritz(nodes: &[Node], shapes: &mut [Values]) -> Vec<f64> {
    let matrix = |values: &[Values]| {
        DMatrix::from_iterator(VECTORS, nodes.len(), values.iter().flatten().map(|&value| f64::from(value)))
    };
    let pulled: Vec<Values> = nodes.iter().zip(&*shapes).map(|(node, own)| node.acceleration(own, shapes)).collect();
    let basis = matrix(shapes);
    let weighted = DMatrix::from_fn(nodes.len(), VECTORS, |node, at| f64::from(nodes[node].mass) * basis[(at, node)]);
    let gram = (&basis * &weighted).symmetric_eigen();
    let whitening =
        gram.eigenvectors * DMatrix::from_diagonal(&gram.eigenvalues.map(|value| value.max(1e-30).sqrt().recip()));
    let stiffness = (whitening.transpose() * (matrix(&pulled) * &weighted) * &whitening).symmetric_eigen();
    let mut order: Vec<usize> = (0..VECTORS).collect();
    order.sort_by(|&a, &b| stiffness.eigenvalues[a].total_cmp(&stiffness.eigenvalues[b]));
    let turned = (whitening * stiffness.eigenvectors.select_columns(&order)).transpose() * basis;
    shapes.iter_mut().flatten().zip(&turned).for_each(|(value, &new)| *value = new as f32);
    order.into_iter().map(|at| stiffness.eigenvalues[at]).collect()
}
