//! EdgeNet's dilated residual U, with half its channels.

use burn::module::Module;
use burn::tensor::Device;
use burn::tensor::activation::relu;
use panaural_learn::volumes::{Convolution, Pointwise, Volume, folded, unfolded};
use panaural_room::Class;

use super::observation::CHANNELS;

/// The paper's twelve, in the order of the outputs. `None` is air.
pub(super) const CLASSES: [Option<Class>; 12] = {
    use Class::*;
    [
        None,
        Some(Ceiling),
        Some(Floor),
        Some(Wall),
        Some(Window),
        Some(Chair),
        Some(Bed),
        Some(Sofa),
        Some(Table),
        Some(Tv),
        Some(Furniture),
        Some(Objects),
    ]
};
pub(super) const WINDOW: usize = 4;
/// The classes from this one on stand in the room.
pub(super) const FIRST_OF_CONTENTS: usize = 5;
/// The U halves a volume twice.
pub(super) const SIZE_STEP: usize = 4;

const WIDTHS: [usize; 3] = [16, 32, 64];
const HEAD_WIDTH: usize = 32;
/// A block starts close to passing its input through, which lets the network train without normalisation.
const BRANCH_GAIN: f64 = 0.1;

#[derive(Module, Debug)]
pub(super) struct EdgeNet {
    stem: Convolution,
    top: Level,
    middle: Level,
    bottom: Vec<Block>,
    head: Vec<Pointwise>,
}

/// One side of the U and the other, at one resolution.
#[derive(Module, Debug)]
struct Level {
    before: Vec<Block>,
    down: Pointwise,
    up: Pointwise,
    after: Block,
}

#[derive(Module, Debug)]
struct Block {
    first: Convolution,
    second: Convolution,
}

impl EdgeNet {
    pub fn new(device: &Device) -> Self {
        let [top, middle, bottom] = WIDTHS;
        let head = [([top, HEAD_WIDTH], 0.7), ([HEAD_WIDTH; 2], 1.0), ([HEAD_WIDTH, CLASSES.len()], 0.3)];
        Self {
            stem: Convolution::new([CHANNELS, top], 1, 1.0, device),
            top: Level::new([top, middle], 1, 1, device),
            middle: Level::new([middle, bottom], 2, 2, device),
            bottom: (0..2).map(|_| Block::new(bottom, 2, device)).collect(),
            head: head.map(|(widths, gain)| Pointwise::new(widths, gain, device)).into(),
        }
    }

    /// The logits of [`CLASSES`] for each voxel.
    pub fn forward(&self, volume: Volume) -> Volume {
        let bottom = |volume| through(&self.bottom, volume);
        let features = self.top.around(self.stem.forward(volume), |volume| self.middle.around(volume, bottom));
        let (first, others) = self.head.split_first().expect("the head has layers");
        others.iter().fold(first.forward(features), |volume, layer| layer.forward(relu(volume)))
    }
}

impl Level {
    fn new([width, below]: [usize; 2], blocks: usize, dilation: usize, device: &Device) -> Self {
        Self {
            before: (0..blocks).map(|_| Block::new(width, dilation, device)).collect(),
            down: Pointwise::new([8 * width, below], 0.7, device),
            up: Pointwise::new([below, 8 * width], 0.5, device),
            after: Block::new(width, dilation, device),
        }
    }

    fn around(&self, volume: Volume, deeper: impl FnOnce(Volume) -> Volume) -> Volume {
        let skip = through(&self.before, volume);
        let below = deeper(self.down.forward(folded(skip.clone())));
        self.after.forward(skip + unfolded(self.up.forward(below)))
    }
}

impl Block {
    /// Only its second convolution is dilated. Were both, neighbouring voxels would never meet.
    fn new(width: usize, dilation: usize, device: &Device) -> Self {
        let layer = |dilation, gain| Convolution::new([width; 2], dilation, gain, device);
        Self { first: layer(1, 1.0), second: layer(dilation, BRANCH_GAIN) }
    }

    fn forward(&self, volume: Volume) -> Volume {
        self.second.forward(relu(self.first.forward(relu(volume.clone())))) + volume
    }
}

fn through(blocks: &[Block], volume: Volume) -> Volume {
    blocks.iter().fold(volume, |volume, block| block.forward(volume))
}
