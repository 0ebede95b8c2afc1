//! Head-related transfer functions: what two ears hear from any direction.

mod align;
mod cues;
mod equalise;
mod measured;
mod sofa;
mod table;
mod triangulation;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use panaural_signal::fourier::add_scaled;

pub use self::measured::{HeadResponse, HrtfError, MeasuredHead};
use self::triangulation::Triangulation;
use crate::sinc;

/// A corner or the middle of a face of a cube gets a made-up response if nothing was measured within 35° of it.
/// No hemisphere is then left empty, which the triangulation needs.
const GAP_COSINE: f32 = 0.82;

/// A head's responses, each split into a delay and a filter that starts at once, so that neighbours can be mixed
/// without cancelling. Cloning is cheap.
#[derive(Clone)]
pub struct Hrtf {
    rate: u32,
    /// The measured directions, then those that fill gaps.
    nodes: Arc<[Node]>,
    measured_count: usize,
    triangulation: Arc<Triangulation>,
}

#[derive(Clone)]
struct Node {
    direction: Vec3,
    /// The time of each filter's first tap, in samples after the sound would reach the middle of the head.
    delays: [f32; 2],
    /// The left ear's taps, then as many for the right.
    filters: Vec<f32>,
}

impl Hrtf {
    /// Reads the head-related impulse responses of a SOFA file; see [`from_measured`](Self::from_measured).
    pub fn read_sofa(path: impl AsRef<Path>) -> Result<Self, HrtfError> {
        Self::from_measured(&MeasuredHead::read_sofa(path)?)
    }

    /// Directions must differ from each other.
    fn from_nodes(rate: u32, mut nodes: Vec<Node>) -> Self {
        let measured_count = nodes.len();
        let corners =
            (0..8).map(|bits| Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 })));
        for direction in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(corners.map(Vec3::normalize)) {
            let measured = &nodes[..measured_count];
            if measured.iter().all(|node| node.direction.dot(direction) < GAP_COSINE) {
                nodes.push(Node::filling_gap(direction, measured));
            }
        }
        let triangulation = Arc::new(Triangulation::new(nodes.iter().map(|node| node.direction).collect()));
        Self { rate, nodes: nodes.into(), measured_count, triangulation }
    }

    /// The same directions with other responses.
    fn changed(&self, rate: u32, change: impl FnMut(&Node) -> Node) -> Self {
        Self { rate, nodes: self.nodes.iter().map(change).collect(), ..self.clone() }
    }

    pub(crate) fn taps(&self) -> usize {
        self.nodes[0].filters.len() / 2
    }

    /// Minus the earliest delay.
    pub(crate) fn lead(&self) -> f32 {
        self.nodes.iter().flat_map(|node| node.delays).fold(0.0, |lead, delay| lead.max(-delay))
    }

    /// Writes both ears' filters, mixed from the three directions around this one, and returns their delays.
    pub(crate) fn respond(&self, direction: Vec3, filters: &mut [f32]) -> [f32; 2] {
        mix(self.triangulation.around(direction).map(|(index, weight)| (&self.nodes[index], weight)), filters)
    }

    /// The same transfer functions at another sample rate.
    pub(crate) fn resampled(&self, rate: u32) -> Self {
        if rate == self.rate {
            return self.clone();
        }
        let ratio = f64::from(rate) / f64::from(self.rate);
        let bandwidth = ratio.min(1.0);
        // A narrower band rings for longer than the filters allow for.
        let padding = (sinc::HALF_WIDTH as f64 * (1.0 - bandwidth)).ceil();
        let taps = (self.taps() as f64 * ratio + 2.0 * padding).ceil() as usize;
        // What each old tap adds to the new ones: where that begins, and the weights.
        let spread = |old: usize| {
            let (centre, reach) = (old as f64 * ratio + padding, sinc::HALF_WIDTH as f64 * ratio.max(1.0));
            let first = (centre - reach).ceil().max(0.0) as usize;
            let offsets =
                (first..taps.min((centre + reach) as usize + 1)).map(|new| (new as f64 - centre) / ratio.max(1.0));
            let weights = offsets.map(|offset| sinc::windowed(offset, sinc::HALF_WIDTH as f64) / ratio.max(1.0) as f32);
            (first, weights.collect::<Vec<_>>())
        };
        let spreads: Vec<_> = (0..self.taps()).map(spread).collect();
        self.changed(rate, |node| {
            let mut filters = vec![0.0; 2 * taps];
            for (new, old) in filters.chunks_mut(taps).zip(node.filters.chunks(self.taps())) {
                spreads
                    .iter()
                    .zip(old)
                    .for_each(|((first, weights), &tap)| add_scaled(&mut new[*first..], weights, tap));
            }
            Node { delays: node.delays.map(|delay| delay * ratio as f32 - padding as f32), filters, ..*node }
        })
    }
}

impl fmt::Debug for Hrtf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Hrtf({} directions, {} taps at {} Hz)", self.measured_count, self.taps(), self.rate)
    }
}

impl Node {
    /// A mix of the measurements at the rim of a gap, raised to their mean energy, part of which mixing cancels.
    fn filling_gap(direction: Vec3, measured: &[Node]) -> Self {
        let nearest = measured.iter().map(|node| node.direction.distance(direction)).fold(f32::MAX, f32::min);
        let nearness = |node: &Node| (nearest / node.direction.distance(direction)).powi(16);
        let rim: Vec<_> =
            measured.iter().map(|node| (node, nearness(node))).filter(|&(_, weight)| weight > 0.02).collect();
        let total: f32 = rim.iter().map(|(_, weight)| weight).sum();
        let mut filters = vec![0.0; measured[0].filters.len()];
        let delays = mix(rim.iter().map(|&(node, weight)| (node, weight / total)), &mut filters);

        // Only what cancelled is raised: the bass is alike from everywhere, and keeps its level.
        let mut fourier = panaural_signal::fourier::Fourier::new((2 * filters.len()).next_power_of_two());
        let taps = filters.len() / 2;
        for (ear, filter) in filters.chunks_mut(taps).enumerate() {
            let mut wanted = vec![0.0; fourier.bins()];
            for (node, weight) in &rim {
                let spectrum = fourier.forward(0, &node.filters[ear * taps..][..taps]);
                wanted.iter_mut().zip(spectrum).for_each(|(sum, value)| *sum += weight / total * value.norm_sqr());
            }
            equalise::match_power(filter, &wanted, &mut fourier);
        }
        Self { direction, delays, filters }
    }
}

/// Writes the weighted sum of the nodes' filters, and returns that of their delays.
fn mix<'a>(nodes: impl IntoIterator<Item = (&'a Node, f32)>, filters: &mut [f32]) -> [f32; 2] {
    let mut delays = [0.0; 2];
    filters.fill(0.0);
    for (node, weight) in nodes {
        add_scaled(&mut delays, &node.delays, weight);
        crate::vectorised(
            #[inline(always)]
            || add_scaled(filters, &node.filters, weight),
        );
    }
    delays
}
