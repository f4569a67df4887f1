//! Lends the scanner's own folding, tokens, passages and scores to the training recipe in model/.
//!
//! It reads one JSON string a line and answers each with one line of JSON.

use std::io::{self, BufRead, BufWriter, Write};
use std::{env, fs};

use anyhow::{Result, bail};
use docketscan::detect::model::{Cascade, Vocabulary};
use docketscan::fold::fold;
use serde::Serialize;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["fold"] => answer(str::to_owned),
        ["tokens", listing] => {
            let listing = fs::read_to_string(listing)?;
            let vocabulary = Vocabulary::parse(&listing)?;
            answer(|text| vocabulary.tokens(text).iter().map(|token| token.id).collect::<Vec<_>>())
        }
        ["read", weights, thresholds] => {
            let weights = fs::read(weights)?;
            let cascade = Cascade::load(&weights, serde_json::from_str(thresholds)?)?;
            answer(|text| {
                cascade
                    .passages(text)
                    .into_iter()
                    .map(|passage| (cascade.read(&passage), passage))
                    .collect::<Vec<_>>()
            })
        }
        ["skim", weights, thresholds] => {
            let weights = fs::read(weights)?;
            let cascade = Cascade::load(&weights, serde_json::from_str(thresholds)?)?;
            answer(|text| cascade.passages(text))
        }
        _ => bail!("usage: recipe_bridge fold | tokens VOCABULARY | skim|read WEIGHTS THRESHOLDS_JSON"),
    }
}

fn answer<T: Serialize>(about_folded: impl Fn(&str) -> T) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lock().lines() {
        let text: String = serde_json::from_str(&line?)?;
        serde_json::to_writer(&mut out, &about_folded(fold(&text).text()))?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}
