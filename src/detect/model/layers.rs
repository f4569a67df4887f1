//! The parts that both networks are made of, read from a safetensors file.
//!
//! They call rten's kernels and not its graph runner, which would move the work to a thread pool
//! of its own. Rows are quantised one by one, so no score depends on what else is being read.

use std::collections::HashMap;

use anyhow::{Context, Result};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Sum, SumSquareSub};
use serde::Deserialize;

/// A safetensors file: the length of a JSON header, the header, and the tensors' bytes.
pub struct Weights<'a> {
    header: HashMap<&'a str, Entry<'a>>,
    data: &'a [u8],
}

#[derive(Deserialize)]
struct Entry<'a> {
    dtype: &'a str,
    data_offsets: (usize, usize),
}

impl<'a> Weights<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let (header, data) = file
            .split_first_chunk()
            .and_then(|(length, rest)| rest.split_at_checked(u64::from_le_bytes(*length) as usize))
            .context("not a safetensors file")?;
        Ok(Self { header: serde_json::from_slice(header)?, data })
    }

    fn bytes(&self, name: &str, dtype: &str) -> Result<&'a [u8]> {
        let entry = self.header.get(name).filter(|entry| entry.dtype == dtype);
        entry
            .and_then(|entry| self.data.get(entry.data_offsets.0..entry.data_offsets.1))
            .with_context(|| format!("the weights have no {dtype} tensor {name}"))
    }

    pub fn text(&self, name: &str) -> Result<&'a str> {
        Ok(str::from_utf8(self.bytes(name, "U8")?)?)
    }

    pub fn floats(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self.bytes(name, "F32")?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }

    pub fn table(&self, name: &str) -> Result<Table<'a>> {
        let values: &[i8] = bytemuck::cast_slice(self.bytes(&format!("{name}.weight"), "I8")?);
        let scales = self.floats(&format!("{name}.scale"))?;
        Ok(Table { width: values.len() / scales.len(), values, scales })
    }

    pub fn linear(&self, name: &str) -> Result<Linear> {
        let Table { width, values, scales } = self.table(name)?;
        let packed =
            Kernel::new().prepack_b(NdTensorView::from_data([scales.len(), width], values).transposed());
        Ok(Linear { packed, inputs: width, scales, bias: self.floats(&format!("{name}.bias"))? })
    }

    pub fn norm(&self, name: &str) -> Result<Norm> {
        Ok(Norm {
            scale: self.floats(&format!("{name}.weight"))?,
            bias: self.floats(&format!("{name}.bias"))?,
        })
    }
}

/// Rows of 8-bit numbers, each with its own scale, left where they lie in the file.
pub struct Table<'a> {
    pub width: usize,
    values: &'a [i8],
    scales: Vec<f32>,
}

impl Table<'_> {
    pub fn row(&self, id: u32) -> impl Iterator<Item = f32> {
        let scale = self.scales[id as usize];
        self.values[id as usize * self.width..][..self.width]
            .iter()
            .map(move |&value| f32::from(value) * scale)
    }
}

type Kernel = GemmExecutor<u8, i8, i32>;

pub struct Linear {
    packed: PackedBMatrix<i8>,
    inputs: usize,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Maps rows that lie end to end.
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        self.apply_each(rows.chunks_exact(self.inputs))
    }

    pub fn apply_each<'r>(&self, rows: impl ExactSizeIterator<Item = &'r [f32]>) -> Vec<f32> {
        let count = rows.len();
        let mut quantised = Vec::with_capacity(count * self.inputs);
        let (steps, zero_points): (Vec<f32>, Vec<u8>) = rows.map(|row| quantise(row, &mut quantised)).unzip();

        let mut sums = vec![0; count * self.outputs()];
        let left = GemmInputA::Unpacked(Matrix::from_data([count, self.inputs], &quantised[..]));
        let options =
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zero_points }), ..Default::default() };
        Kernel::new()
            .gemm(&mut sums, left, GemmInputB::Packed(&self.packed), options)
            .expect("the shapes agree");

        let mut outputs = Vec::with_capacity(sums.len());
        for (row, step) in sums.chunks_exact(self.outputs()).zip(steps) {
            let columns = row.iter().zip(&self.scales).zip(&self.bias);
            outputs.extend(columns.map(|((&sum, scale), bias)| sum as f32 * step * scale + bias));
        }
        outputs
    }
}

/// Appends the row as bytes, and returns the size of a step and the byte that stands for zero.
fn quantise(row: &[f32], bytes: &mut Vec<u8>) -> (f32, u8) {
    /// Adding this rounds a small number and leaves it in the float's lowest bits. Unlike `round`
    /// and a cast, that compiles to vector instructions on every processor.
    const ROUNDER: f32 = (3 << 22) as f32;
    let (min, max) = MinMax::new(row).dispatch();
    let (min, max) = (min.min(0.0), max.max(f32::EPSILON));
    // A spare step at each end keeps rounding within a byte.
    let step = (max - min) / f32::from(u8::MAX - 2);
    let zero_point = (1.5 - min / step) as u8;
    let (scale, offset) = (step.recip(), ROUNDER + f32::from(zero_point));
    bytes.extend(row.iter().map(|value| (value * scale + offset).to_bits() as u8));
    (step, zero_point)
}

/// Layer normalisation.
pub struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    /// Adds `change` to `rows` and normalises each row.
    pub fn add(&self, rows: &mut [f32], change: &[f32]) {
        rows.iter_mut().zip(change).for_each(|(value, change)| *value += change);
        for row in rows.chunks_exact_mut(self.scale.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + 1e-12).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                ..Default::default()
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
