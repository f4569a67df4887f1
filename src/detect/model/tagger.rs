//! The transformer that gives each token of a passage a score; model/recipe/tagger.py trains it.

use std::sync::OnceLock;

use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Softmax};

use super::layers::{Linear, Norm, Table, Weights};
use super::vocabulary::{END, START};

pub const LAYERS: usize = 6;
const HEADS: usize = 12;

pub struct Tagger<'a> {
    weights: Weights<'a>,
    embeddings: Table<'a>,
    positions: Vec<f32>,
    norm: Norm,
    /// Each is unpacked when a passage first reaches it, so most small scans pay for none.
    layers: [OnceLock<Layer>; LAYERS],
}

impl<'a> Tagger<'a> {
    pub fn load(weights: Weights<'a>) -> Result<Self> {
        Ok(Self {
            embeddings: weights.table("tagger.embeddings")?,
            positions: weights.floats("tagger.positions")?,
            norm: weights.norm("tagger.norm")?,
            layers: Default::default(),
            weights,
        })
    }

    /// The tokens' scores after each layer in turn. A layer runs only when its scores are asked for.
    pub fn scores(&self, ids: &[u32]) -> impl Iterator<Item = Vec<f32>> {
        let framed = [&[START], ids, &[END]].concat();
        let mut states: Vec<f32> = framed.iter().flat_map(|&id| self.embeddings.row(id)).collect();
        assert!(states.len() <= self.positions.len(), "a passage is longer than the tagger can read");
        self.norm.add(&mut states, &self.positions);
        (0..LAYERS).map(move |depth| {
            let layer = self.layer(depth);
            layer.advance(&mut states);
            layer.head.apply(&states)[1..framed.len() - 1].to_vec()
        })
    }

    fn layer(&self, depth: usize) -> &Layer {
        self.layers[depth]
            .get_or_init(|| Layer::load(&self.weights, depth).expect("the weights hold every layer"))
    }
}

struct Layer {
    qkv: Linear,
    mix: Linear,
    mix_norm: Norm,
    up: Linear,
    down: Linear,
    down_norm: Norm,
    head: Linear,
}

impl Layer {
    fn load(weights: &Weights, depth: usize) -> Result<Self> {
        let linear = |name| weights.linear(&format!("tagger.layers.{depth}.{name}"));
        let norm = |name| weights.norm(&format!("tagger.layers.{depth}.{name}"));
        Ok(Self {
            qkv: linear("qkv")?,
            mix: linear("mix")?,
            mix_norm: norm("mix_norm")?,
            up: linear("up")?,
            down: linear("down")?,
            down_norm: norm("down_norm")?,
            head: linear("head")?,
        })
    }

    fn advance(&self, states: &mut [f32]) {
        let attended = attend(&self.qkv.apply(states), self.mix.outputs());
        self.mix_norm.add(states, &self.mix.apply(&attended));
        let mut inner = self.up.apply(states);
        Gelu {}.map_mut(&mut inner);
        self.down_norm.add(states, &self.down.apply(&inner));
    }
}

/// Multi-head attention over rows that each hold a token's query, key and value.
fn attend(qkv: &[f32], width: usize) -> Vec<f32> {
    let (tokens, head_width) = (qkv.len() / (3 * width), width / HEADS);
    let qkv = Matrix::from_data([tokens, 3 * width], qkv);
    let kernel = GemmExecutor::<f32>::new();
    let multiply = |product: &mut [f32], left: Matrix, right: Matrix, alpha| {
        let options = GemmOptions { alpha, ..Default::default() };
        kernel
            .gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
            .expect("the shapes agree");
    };

    let mut attended = vec![0.0; tokens * width];
    let (mut shares, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * head_width]);
    for column in (0..width).step_by(head_width) {
        let [query, key, value] =
            [0, width, 2 * width].map(|part| qkv.slice((.., part + column..part + column + head_width)));
        multiply(&mut shares, query, key.transposed(), (head_width as f32).sqrt().recip());
        for row in shares.chunks_exact_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        multiply(&mut mixed, Matrix::from_data([tokens, tokens], &shares[..]), value, 1.0);
        for (row, part) in attended.chunks_exact_mut(width).zip(mixed.chunks_exact(head_width)) {
            row[column..column + head_width].copy_from_slice(part);
        }
    }
    attended
}
