//! Two recurrent layers and a linear one, for each band or for all of them.

use std::fmt;
use std::ops::RangeInclusive;

use burn::module::{Module, ModuleMapper, Param};
use burn::tensor::{Device, Int, Tensor, TensorData};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::bands::Division;
use super::cell::{Cell, Layer, State, parameter, random_weight};
use super::spectra::PIECE_FRAMES;

/// The numbers of cells that a layer may have.
pub const LAYER_SIZES: RangeInclusive<usize> = 1..=128;
const BAND_CODE_SIZE: usize = 6;
/// A network sees levels from the floor to 0 dB as −2 to 2.
const MIDDLE_DB: f32 = -40.0;
pub(super) const UNIT_DB: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    pub cell: Cell,
    /// The cells in the two layers.
    pub layers: [usize; 2],
    pub division: Division,
    /// One network that is told the band, or else one for each band.
    pub is_shared: bool,
}

impl Design {
    pub fn default_steps(self) -> usize {
        if self.is_shared { 3000 } else { 1000 }
    }
}

impl fmt::Display for Design {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { cell, layers: [first, second], division, is_shared } = self;
        let serves = if *is_shared { "all bands" } else { "each band" };
        write!(formatter, "{cell} {first}+{second} for {serves} of 1/{} octave", division.per_octave())
    }
}

#[derive(Module, Debug)]
pub(super) struct Network {
    forward: Vec<Layer>,
    /// Empty unless it is a BiLSTM.
    backward: Vec<Layer>,
    readout: Param<Tensor<3>>,
    /// The learned numbers by which a shared network knows each band.
    band_codes: Option<Param<Tensor<3>>>,
}

impl Network {
    pub fn new(design: Design, band_count: usize, seed: u64, device: &Device) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (networks, code_size) = if design.is_shared { (1, BAND_CODE_SIZE) } else { (band_count, 0) };
        let directions = if design.cell == Cell::BiLstm { 2 } else { 1 };
        let [first, second] = design.layers;
        let shapes = [[networks, first, 1 + code_size + 1], [networks, second, directions * first + 1]];
        let mut stack = || Vec::from(shapes.map(|shape| Layer::new(design.cell, shape, rng, device)));
        let (forward, backward) = (stack(), if directions == 2 { stack() } else { Vec::new() });
        let readout = parameter([networks, 1, directions * second + 1], device, |_, _| random_weight(second, rng));
        let band_codes = design.is_shared.then(|| parameter([band_count, code_size, 1], device, |_, _| 0.0));
        Self { forward, backward, readout, band_codes }
    }

    /// The state before any sound, for `streams` sounds in each of `band_count` bands.
    pub fn rest(&self, band_count: usize, streams: usize, device: &Device) -> Vec<State> {
        let lanes = if self.band_codes.is_some() { band_count * streams } else { streams };
        self.forward.iter().map(|layer| layer.rest(lanes, device)).collect()
    }

    /// From the dry levels of one piece to the reverberant ones, both in dB as [band, frame, stream].
    pub fn piece(&self, levels_db: Tensor<3>, states: &mut [State]) -> Tensor<3> {
        let ([band_count, _, streams], device) = (levels_db.dims(), levels_db.device());
        let levels = self.on_lanes((levels_db - MIDDLE_DB) / UNIT_DB);
        let [networks, _, lanes] = levels.dims();
        let one = Tensor::<3>::ones([networks, 1, lanes], &device);
        let code = self.band_codes.as_ref().map(|codes| self.on_lanes(codes.val().repeat_dim(2, streams)));
        let input = |frame| [levels.clone().narrow(1, frame, 1)].into_iter().chain(code.clone()).chain([one.clone()]);
        let mut frames: Vec<Vec<Tensor<3>>> = (0..PIECE_FRAMES).map(|frame| input(frame).collect()).collect();

        for (depth, (forward, state)) in self.forward.iter().zip(states).enumerate() {
            let mut outputs: Vec<_> = frames.iter().map(|inputs| vec![forward.step(inputs, state)]).collect();
            if let Some(backward) = self.backward.get(depth) {
                let mut state = backward.rest(lanes, &device);
                for (outputs, inputs) in outputs.iter_mut().zip(&frames).rev() {
                    outputs.push(backward.step(inputs, &mut state));
                }
            }
            outputs.iter_mut().for_each(|outputs| outputs.push(one.clone()));
            frames = outputs;
        }

        let read = frames.into_iter().map(|outputs| self.readout.val().matmul(Tensor::cat(outputs, 1)));
        let levels_db = Tensor::cat(read.collect(), 1) * UNIT_DB + MIDDLE_DB;
        match self.band_codes {
            Some(_) => levels_db.reshape([PIECE_FRAMES, band_count, streams]).swap_dims(0, 1),
            None => levels_db,
        }
    }

    /// From [band, feature, stream] to [network, feature, lane].
    pub fn on_lanes(&self, tensor: Tensor<3>) -> Tensor<3> {
        let [band_count, features, streams] = tensor.dims();
        match self.band_codes {
            Some(_) => tensor.swap_dims(0, 1).reshape([1, features, band_count * streams]),
            None => tensor,
        }
    }

    /// The networks, or the codes, at these places among its bands.
    pub fn for_places(&self, places: &[usize]) -> Self {
        struct Picker(TensorData);
        impl ModuleMapper for Picker {
            fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
                param.map(|tensor| {
                    let places = Tensor::<1, Int>::from_data(self.0.clone(), &tensor.device());
                    tensor.select(0, places)
                })
            }
        }
        let mut picker = Picker(TensorData::new(places.iter().map(|&place| place as i32).collect(), [places.len()]));
        match self.band_codes.clone() {
            Some(codes) => Self { band_codes: Some(picker.map_float(codes)), ..self.clone() },
            None => self.clone().map(&mut picker),
        }
    }
}

/// A piece as [band, frame, stream], from what `frames_of` gives for each band and stream.
pub(super) fn piece_of<Frames: Iterator<Item = f32>>(
    band_count: usize,
    streams: usize,
    frames_of: impl Fn(usize, usize) -> Frames,
) -> TensorData {
    let mut values = vec![0.0; band_count * PIECE_FRAMES * streams];
    for (band, values) in values.chunks_mut(PIECE_FRAMES * streams).enumerate() {
        for stream in 0..streams {
            let slots = values[stream..].iter_mut().step_by(streams);
            slots.zip(frames_of(band, stream)).for_each(|(slot, value)| *slot = value);
        }
    }
    TensorData::new(values, [band_count, PIECE_FRAMES, streams])
}
