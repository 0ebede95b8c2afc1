//! The built-in head, and the table that holds it.
//!
//! The table has one little-endian record for each direction on the left and in the middle: the direction and both
//! ears' delays as five `f32`, then both ears' taps as `i16`. The right side is the mirror image.

use std::sync::OnceLock;

use glam::Vec3;

use super::{Hrtf, Node};

const KEMAR: &[u8] = include_bytes!("kemar.bin");
const RATE: u32 = 48_000;
const TAPS: usize = 128;
const STEPS_PER_UNIT: f32 = 8192.0;
const HEADER_BYTES: usize = 5 * size_of::<f32>();
const RECORD_BYTES: usize = HEADER_BYTES + 2 * TAPS * size_of::<i16>();
/// A direction with less than this along y lies in the middle.
const MIDDLE: f32 = 1e-3;

impl Hrtf {
    /// The KEMAR dummy head that Bill Gardner and Keith Martin measured at the MIT Media Lab in 1994, equalised to
    /// the diffuse field and with its bass restored.
    pub fn kemar() -> Self {
        static HEAD: OnceLock<Hrtf> = OnceLock::new();
        let read = || {
            let mut nodes: Vec<Node> = KEMAR.chunks_exact(RECORD_BYTES).map(Node::from_record).collect();
            nodes.extend(nodes.iter().filter(|node| node.direction.y > MIDDLE).map(Node::mirrored).collect::<Vec<_>>());
            Self::from_nodes(RATE, nodes)
        };
        HEAD.get_or_init(read).clone()
    }

    /// Equalises a symmetric head, and packs it as the table of [`kemar`](Self::kemar).
    pub fn to_table(&self) -> Vec<u8> {
        let equalised = self.equalised(RATE, TAPS);
        let left = equalised.nodes[..self.measured_count].iter().filter(|node| node.direction.y > -MIDDLE);
        left.flat_map(Node::to_record).collect()
    }
}

impl Node {
    fn to_record(&self) -> Vec<u8> {
        let header = self.direction.to_array().into_iter().chain(self.delays).flat_map(f32::to_le_bytes);
        header
            .chain(self.filters.iter().flat_map(|tap| ((tap * STEPS_PER_UNIT).round() as i16).to_le_bytes()))
            .collect()
    }

    fn from_record(record: &[u8]) -> Self {
        let (header, taps) = record.split_at(HEADER_BYTES);
        let [x, y, z, left, right] = std::array::from_fn(|index| f32::from_le_bytes(header.as_chunks().0[index]));
        let filters =
            taps.as_chunks().0.iter().map(|&tap| f32::from(i16::from_le_bytes(tap)) / STEPS_PER_UNIT).collect();
        Self { direction: Vec3::new(x, y, z), delays: [left, right], filters }
    }

    fn mirrored(&self) -> Self {
        let (left, right) = self.filters.split_at(TAPS);
        let direction = self.direction.with_y(-self.direction.y);
        Self { direction, delays: [self.delays[1], self.delays[0]], filters: [right, left].concat() }
    }
}
