//! A matrix laid out to be multiplied by one vector at a time.

use pulp::Simd;

use crate::synthesis::layers::Dense;

/// So many outputs are summed at once, in registers.
pub const BLOCK: usize = 48;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([f32; BLOCK]);

/// For each block of outputs, a row for each input. The last block is padded with zeros.
pub struct Matrix(Vec<Vec<Row>>);

impl Matrix {
    pub fn new(dense: &Dense) -> Self {
        let rows = dense.rows();
        let block = |start: usize| {
            let part = |row: &Vec<f32>| Row(std::array::from_fn(|at| row.get(start + at).copied().unwrap_or(0.0)));
            rows.iter().map(part).collect()
        };
        Self((0..rows[0].len()).step_by(BLOCK).map(block).collect())
    }

    /// `output` is a whole number of blocks.
    #[inline(always)]
    pub fn add_product<S: Simd>(&self, simd: S, input: &[f32], output: &mut [f32]) {
        for (rows, output) in self.0.iter().zip(output.as_chunks_mut::<BLOCK>().0) {
            let mut sums = Row(*output);
            for (row, &value) in rows.iter().zip(input) {
                let value = simd.splat_f32s(value);
                for (sum, &weight) in S::as_mut_simd_f32s(&mut sums.0).0.iter_mut().zip(S::as_simd_f32s(&row.0).0) {
                    *sum = simd.mul_add_e_f32s(value, weight, *sum);
                }
            }
            *output = sums.0;
        }
    }
}
