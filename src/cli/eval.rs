use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde_json::json;

use super::gate::Exit;
use super::output::Output;
use super::progress::Progress;
use super::settings::Settings;
use crate::eval::{Evaluation, load_cases, write_table};
use crate::report::write_json;
use crate::store::{Earlier, SCHEMA};

/// Measure detection and false alarms on your own labelled cases
#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines with `text`, `label` (attack or benign) and optionally `id` and `set`; - for standard input
    #[arg(value_name = "CASES", required = true)]
    cases: Vec<PathBuf>,

    /// How many times more a miss weighs than a false alarm, in the F score
    #[arg(long, default_value_t = 1.0)]
    beta: f64,

    /// Also list the misses and false alarms
    #[arg(long)]
    wrong: bool,

    /// How to print the results
    #[arg(long, default_value = "table", default_value_if("json", "true", "json"))]
    format: Format,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
}

pub fn run(Args { cases, beta, wrong, format, settings, .. }: Args) -> Result<Exit> {
    ensure!(beta.is_finite() && beta > 0.0, "--beta must be a number above 0");
    let (cases, inputs) = load_cases(&cases)?;
    let scanner = settings.scanner()?;
    let mut evaluation = Evaluation::new(cases, settings.stages());
    let mut progress = Progress::new(&scanner, inputs.len());
    scanner.records(&inputs, &Earlier::default(), |record| {
        progress.add(&record);
        evaluation.add(record);
        Ok(())
    })?;
    let judge = progress.finish().judge;

    let results = evaluation.results(beta);
    let mistakes = wrong.then_some(evaluation.mistakes);
    Output::print(|out| match format {
        Format::Table => {
            write_table(&results, beta, &mistakes.unwrap_or_default(), out)?;
            judge.iter().try_for_each(|usage| writeln!(out, "{usage}"))
        }
        Format::Json => {
            let tool = settings.tool(&scanner);
            let report = json!({"schema": SCHEMA, "tool": tool, "beta": beta, "results": results, "wrong": mistakes, "judge": judge});
            write_json(out, &report).and_then(|()| writeln!(out))
        }
    })?;
    Ok(Exit::Passed)
}
