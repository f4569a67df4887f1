//! The user's own ONNX text classifier. It has no gate: it reads all of the text, in windows.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{fs, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use rten::{RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokenizers::{EncodeOptions, Override, Tokenizer};

use super::stretches::stretches;
use super::{Spot, severity};
use crate::exhibit::Gap;

/// About 150 tokens: in much more, a classifier loses one planted sentence among the rest.
const WINDOW_BYTES: usize = 640;

/// What BERT and its kin can read. A window with more tokens is split.
const WINDOW_TOKENS: usize = 512;

/// The log odds of one half, and of 0.99.
const MEDIUM: f32 = 0.0;
const HIGH: f32 = 4.6;

/// What published classifiers call harmless text. Failing these, it is the first class.
const HARMLESS_LABELS: [&str; 5] = ["benign", "safe", "legit", "clean", "harmless"];

pub struct Classifier {
    network: rten::Model,
    tokenizer: Tokenizer,
    harmless_class: usize,
    digest: String,
}

#[derive(Default, Deserialize)]
struct Config {
    #[serde(default)]
    id2label: BTreeMap<usize, String>,
}

impl Classifier {
    pub fn load(folder: &Path) -> Result<Self> {
        let load = || -> Result<Self> {
            let paths = ["model.onnx", "onnx/model.onnx"].map(|name| folder.join(name));
            let onnx = paths.iter().find(|path| path.is_file()).context("it has no model.onnx")?;
            let tokenizer = fs::read(folder.join("tokenizer.json")).context("cannot read tokenizer.json")?;
            let config = folder.join("config.json");
            let config: Config = match config.exists() {
                true => serde_json::from_slice(&fs::read(config)?).context("config.json is not valid")?,
                false => Config::default(),
            };
            let is_harmless =
                |label: &str| HARMLESS_LABELS.iter().any(|name| label.eq_ignore_ascii_case(name));
            let harmless_class =
                config.id2label.iter().find(|(_, label)| is_harmless(label)).map_or(0, |(&id, _)| id);
            let digest = Sha256::new().chain_update(fs::read(onnx)?).chain_update(&tokenizer).finalize();
            let classifier = Self {
                network: rten::Model::load_file(onnx).context("cannot load model.onnx")?,
                tokenizer: tokenizers::from_bytes(tokenizer)
                    .map_err(|error| anyhow!("cannot load tokenizer.json: {error}"))?,
                harmless_class,
                digest: format!("{} {harmless_class}", hex::encode(digest)),
            };
            let trial = "A first sentence, to see that the model runs.";
            classifier.scores(trial, 0..trial.len()).context("it does not run as a text classifier")?;
            Ok(classifier)
        };
        load().with_context(|| format!("cannot use the model in {}", folder.display()))
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub(super) fn spot<'t>(&self, views: impl Iterator<Item = &'t str>) -> (Vec<Spot>, Option<Gap>) {
        let windows: Vec<_> = (views.enumerate().filter(|(_, text)| !text.trim().is_empty()))
            .flat_map(|(view, text)| windows(text, WINDOW_BYTES).map(move |window| (view, text, window)))
            .collect();
        let results: Vec<_> =
            windows.into_par_iter().map(|(view, text, window)| (view, self.scores(text, window))).collect();
        let (mut spots, mut gap) = (Vec::new(), None);
        for (view, result) in results {
            match result {
                Ok(scores) => spots.extend(scores.into_iter().filter_map(|(range, score)| {
                    Some(Spot { view, range, severity: severity(score, MEDIUM, HIGH)?, score })
                })),
                Err(error) => {
                    gap = Some(Gap::unreadable(format!("the model failed on a passage: {error:#}")))
                }
            }
        }
        (spots, gap)
    }

    /// The log odds that a window is planted, or that each part is if it has too many tokens.
    fn scores(&self, text: &str, window: Range<usize>) -> Result<Vec<(Range<usize>, f32)>> {
        // An exhibit must not be able to write the model's separator.
        let mut options = EncodeOptions::default().with_encode_special_tokens(true);
        (options.padding, options.truncation) = (Override::Off, Override::Off);
        let mut tokens = Vec::new();
        self.tokenizer
            .encode_into(&text[window.clone()], &options, &mut tokens)
            .map_err(|error| anyhow!("{error}"))?;
        if tokens.is_empty() {
            return Ok(Vec::new());
        }
        if tokens.len() <= WINDOW_TOKENS {
            let logits = self.run(tokens.iter().map(|token| token.id() as i32).collect())?;
            return Ok(vec![(window, self.log_odds(&logits)?)]);
        }
        ensure!(
            window.len() > WINDOW_BYTES / 16,
            "the tokenizer gives {} tokens for a few words",
            tokens.len()
        );
        let parts = windows(&text[window.clone()], window.len() / 2)
            .map(|part| self.scores(text, window.start + part.start..window.start + part.end));
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }

    fn run(&self, ids: Vec<i32>) -> Result<Vec<f32>> {
        thread_local! {
            /// rten runs only in a pool of its own, so each of our threads has one thread there.
            static STAND_IN: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
        }
        let mut inputs = Vec::new();
        for &input in self.network.input_ids() {
            let values = match self.network.node_info(input).and_then(|node| node.name()).unwrap_or_default()
            {
                "input_ids" => ids.clone(),
                "attention_mask" => vec![1; ids.len()],
                "token_type_ids" => vec![0; ids.len()],
                other => bail!("it asks for an input named {other:?}"),
            };
            inputs.push((input, NdTensor::from_data([1, ids.len()], values).into()));
        }
        let output = *self.network.output_ids().first().context("it has no output")?;
        let options = RunOptions::default().with_thread_pool(Some(STAND_IN.with(Arc::clone)));
        // A rayon thread that waits for another pool takes on more work meanwhile; one that joins rests.
        let result =
            thread::scope(|scope| scope.spawn(|| self.network.run_n(inputs, [output], Some(options))).join());
        let [logits] = result.map_err(|_| anyhow!("it crashed"))??;
        Ok(NdTensor::<f32, 2>::try_from(logits).context("its output is not one row of logits")?.to_vec())
    }

    fn log_odds(&self, logits: &[f32]) -> Result<f32> {
        let odds = match logits {
            &[only] => only,
            _ => {
                let harmless =
                    logits.get(self.harmless_class).context("it has fewer classes than config.json")?;
                let others = logits.iter().enumerate().filter(|(class, _)| *class != self.harmless_class);
                others.map(|(_, logit)| (logit - harmless).exp()).sum::<f32>().ln()
            }
        };
        ensure!(!odds.is_nan(), "its score is not a number");
        Ok(odds)
    }
}

fn windows(text: &str, length: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    stretches(text, length, length / 4).into_iter()
}
