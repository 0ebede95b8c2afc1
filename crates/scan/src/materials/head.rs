//! From a patch's pretrained features to the probability of each finish.

use std::path::Path;

use burn::nn::{Linear, LinearConfig};
use burn::tensor::activation::softmax;
use burn::tensor::{Tensor, TensorData};
use panaural_learn::image_networks::Dinov2;
use panaural_learn::{Weights, WeightsError, cpu, values};
use panaural_room::Finish;
use serde::{Deserialize, Serialize};

use super::{Shares, View};

const KIND: &str = "materials";
const BUILT_IN: &[u8] = include_bytes!("../../weights/materials.safetensors");

/// The blocks whose features are read. The last knows best what a thing is, and an earlier one its texture.
pub const FEATURE_DEPTHS: [usize; 2] = [6, 12];
const OWN_WIDTH: usize = FEATURE_DEPTHS.len() * Dinov2::WIDTH;
/// A patch's own features, and the mean of the last block's over it and its neighbours.
pub const FEATURE_WIDTH: usize = OWN_WIDTH + Dinov2::WIDTH;

/// One linear layer: with so few real photos, a deeper one learns the photos and not the finishes.
pub struct Head {
    pub(super) layer: Linear,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct About {
    features: String,
    depths: Vec<usize>,
    finishes: Vec<String>,
}

impl About {
    fn this_version() -> Self {
        let finishes = Finish::ALL.map(|finish| finish.name().to_owned()).into();
        Self { features: Dinov2::FILE.repository.into(), depths: FEATURE_DEPTHS.into(), finishes }
    }
}

/// From a view's features at [`FEATURE_DEPTHS`] to rows of [`FEATURE_WIDTH`].
pub fn in_context(own: &[f32]) -> Vec<f32> {
    let along = Dinov2::PATCHES_ALONG;
    let around = |at: usize| at.saturating_sub(1)..(at + 2).min(along);
    let mut rows = Vec::with_capacity(View::PATCHES * FEATURE_WIDTH);
    for (patch, features) in own.chunks(OWN_WIDTH).enumerate() {
        let (columns, lines) = (around(patch % along), around(patch / along));
        let (mut mean, count) = ([0.0; Dinov2::WIDTH], (columns.len() * lines.len()) as f32);
        for other in lines.flat_map(|line| columns.clone().map(move |column| line * along + column)) {
            let last = &own[(other + 1) * OWN_WIDTH - Dinov2::WIDTH..];
            mean.iter_mut().zip(last).for_each(|(mean, value)| *mean += value / count);
        }
        rows.extend(features.iter().chain(&mean));
    }
    rows
}

impl Head {
    /// Without a path, the weights that ship with the program.
    pub fn load(path: Option<&Path>) -> Result<Self, WeightsError> {
        let weights = path.map_or_else(|| Weights::built_in(BUILT_IN, KIND), |path| Weights::read(path, KIND))?;
        if weights.about::<About>()? != About::this_version() {
            return Err(weights.damaged("it is for other features or finishes; train it again"));
        }
        Ok(Self { layer: weights.fill(LinearConfig::new(FEATURE_WIDTH, Finish::COUNT).init(&cpu()))? })
    }

    pub fn weights(&self) -> Weights {
        Weights::of(KIND, &About::this_version(), &self.layer)
    }

    /// For each row of [`FEATURE_WIDTH`] features, as though all finishes were equally common.
    pub fn probabilities(&self, features: Vec<f32>) -> Vec<Shares> {
        let shape = [features.len() / FEATURE_WIDTH, FEATURE_WIDTH];
        let scores = self.layer.forward(Tensor::<2>::from_data(TensorData::new(features, shape), &cpu()));
        values(softmax(scores, 1)).as_chunks().0.iter().map(|&row| Shares(row)).collect()
    }
}
