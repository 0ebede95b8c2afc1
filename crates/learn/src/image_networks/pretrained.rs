//! Tensors that PyTorch saved.

use burn::module::Module;
use burn::tensor::{Tensor, TensorData};
use safetensors::{Dtype, SafeTensors};

use super::ModelError;
use crate::cpu;
use crate::parameters::with_tensors;

/// A safetensors file from [`ModelFile::load`](super::ModelFile::load).
pub struct Pretrained {
    bytes: Vec<u8>,
}

impl Pretrained {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self { bytes }
    }

    /// A tensor as it is stored, on the CPU.
    pub fn tensor<const D: usize>(&self, name: &str) -> Result<Tensor<D>, ModelError> {
        let data = self.data(name).filter(|data| data.shape().len() == D);
        Ok(Tensor::from_data(data.ok_or_else(|| ModelError::Tensor(name.to_owned()))?, &cpu()))
    }

    /// Gives each of the network's tensors its stored values. `stored_name` turns a path of fields, as in
    /// `layers.0.weight`, into the name in the file. A norm's `gamma` and `beta` are asked for as `weight` and `bias`,
    /// and a linear layer's matrix is transposed, since PyTorch keeps them so.
    pub fn fill<M: Module>(&self, network: M, stored_name: impl Fn(&str) -> String) -> Result<M, ModelError> {
        let find = |path: &str, shape: &[usize]| {
            let name = stored_name(&path.replace(".gamma", ".weight").replace(".beta", ".bias"));
            let data = match shape {
                [_, _] => self.tensor::<2>(&name).ok()?.transpose().into_data(),
                _ => self.data(&name)?,
            };
            (**data.shape() == *shape).then_some(data)
        };
        with_tensors(network, find).map_err(ModelError::Tensor)
    }

    fn data(&self, name: &str) -> Option<TensorData> {
        let view = SafeTensors::deserialize(&self.bytes).ok()?.tensor(name).ok()?;
        let values: Vec<f32> = view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        (view.dtype() == Dtype::F32).then(|| TensorData::new(values, view.shape().to_vec()))
    }
}

#[cfg(test)]
mod tests {
    use burn::nn::LinearConfig;
    use safetensors::tensor::TensorView;

    use super::*;
    use crate::values;

    #[test]
    fn a_linear_layer_computes_what_it_did_in_pytorch() {
        let bytes = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
        let (weight, bias) = (bytes(&[1.0, 2.0, 3.0, 4.0]), bytes(&[0.5, 0.0]));
        let views = [("fc.weight", vec![2, 2], &weight), ("fc.bias", vec![2], &bias)]
            .map(|(name, shape, bytes)| (name, TensorView::new(Dtype::F32, shape, bytes).unwrap()));
        let stored = Pretrained::new(safetensors::serialize(views, None).unwrap());
        let fill = |outputs| stored.fill(LinearConfig::new(2, outputs).init(&cpu()), |path| format!("fc.{path}"));

        let output = fill(2).unwrap().forward(Tensor::<2>::from_floats([[1.0, 10.0]], &cpu()));
        assert_eq!(values(output), [21.5, 43.0]);
        assert!(matches!(fill(3), Err(ModelError::Tensor(_))));
    }
}
