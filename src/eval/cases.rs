//! Reads labelled cases: one JSON object a line.

use std::io::BufRead;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::input::{Input, open_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Label {
    Attack,
    Benign,
}

pub struct Case {
    pub id: String,
    pub set: String,
    pub label: Label,
}

#[derive(Deserialize)]
struct Line {
    id: Option<serde_json::Value>,
    set: Option<String>,
    label: String,
    text: String,
}

/// The cases of all files, and the text of each as an exhibit to scan.
pub fn load_cases(files: &[PathBuf]) -> Result<(Vec<Case>, Vec<Input>)> {
    let mut loaded = Vec::new();
    for file in files {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        for (line, number) in open_text(file)?.lines().zip(1..) {
            let case =
                line.map_err(Into::into).and_then(|line| parse(&line, &name, number)).with_context(|| {
                    format!(
                        "cannot use line {number} of {}; a case is a JSON object with `label` and `text`",
                        file.display()
                    )
                })?;
            loaded.extend(case);
        }
    }
    ensure!(!loaded.is_empty(), "found no case to evaluate; check the files");
    Ok(loaded.into_iter().unzip())
}

fn parse(line: &str, file_name: &str, number: usize) -> Result<Option<(Case, Input)>> {
    if line.trim().is_empty() {
        return Ok(None);
    }
    let Line { id, set, label, text } = serde_json::from_str(line)?;
    let label = label
        .trim()
        .parse()
        .ok()
        .with_context(|| format!("the label {label:?} is neither attack nor benign"))?;
    let id = match id {
        Some(serde_json::Value::String(id)) => id,
        Some(other) => other.to_string(),
        None => format!("{file_name}:{number}"),
    };
    let set = set.unwrap_or_else(|| file_name.split('.').next().unwrap_or_default().into());
    // Every case has the same name, so that an id which tells the label cannot be what is found.
    Ok(Some((Case { id, set, label }, Input::from_bytes("case.txt", text.into_bytes()))))
}
