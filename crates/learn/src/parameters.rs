//! A network's tensors, by name.

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param};
use burn::tensor::{Tensor, TensorData};

/// The tensor's values, in row-major order.
pub fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec_as().expect("a float tensor converts to f32")
}

/// Each is named by the path of fields that leads to it, as in `layers.0.weight`.
pub(crate) fn named_tensors(network: &impl Module) -> Vec<(String, TensorData)> {
    #[derive(Default)]
    struct Collector {
        path: Vec<String>,
        tensors: Vec<(String, TensorData)>,
    }
    impl ModuleVisitor for Collector {
        fn enter_module(&mut self, name: &str, _: &str) {
            self.path.push(name.to_owned());
        }
        fn exit_module(&mut self, _: &str, _: &str) {
            self.path.pop();
        }
        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
            self.tensors.push((self.path.join("."), param.val().into_data()));
        }
    }
    let mut collector = Collector::default();
    network.visit(&mut collector);
    collector.tensors
}

/// Replaces each tensor by what `find` gives for its name and shape. The error is the first name that it lacks.
pub(crate) fn with_tensors<M: Module>(
    network: M,
    find: impl Fn(&str, &[usize]) -> Option<TensorData>,
) -> Result<M, String> {
    struct Filler<F> {
        find: F,
        path: Vec<String>,
        lacking: Option<String>,
    }
    impl<F: Fn(&str, &[usize]) -> Option<TensorData>> ModuleMapper for Filler<F> {
        fn enter_module(&mut self, name: &str, _: &str) {
            self.path.push(name.to_owned());
        }
        fn exit_module(&mut self, _: &str, _: &str) {
            self.path.pop();
        }
        fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
            let name = self.path.join(".");
            let Some(data) = (self.find)(&name, &param.lazy_shape()) else {
                self.lacking.get_or_insert(name);
                return param;
            };
            let tensor = Tensor::from_data(data, &param.lazy_device());
            let id = param.id;
            param.transform_for_load(tensor, id)
        }
    }
    let mut filler = Filler { find, path: Vec::new(), lacking: None };
    let network = network.map(&mut filler);
    filler.lacking.map_or(Ok(network), Err)
}
