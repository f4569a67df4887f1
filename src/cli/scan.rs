use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::gate::{EXIT_CODES, Exit, Gate};
use super::output::Output;
use super::progress::Progress;
use super::settings::{Inputs, Settings};
use crate::input::Selection;
use crate::report::{Json, JsonLines, Report, Table, Tool};

/// Give a verdict for each exhibit
#[derive(clap::Args)]
#[command(after_long_help = EXIT_CODES)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The exhibits that need a person, worst first
    Table,
    /// One object
    Json,
    /// One record a line, streamed
    Jsonl,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
struct Presentation {
    /// How to print the results
    #[arg(long, default_value = "table", default_value_if("json", "true", "json"))]
    format: Format,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Write the results to FILE, which must be outside what is scanned
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// List the clean exhibits in the table too
    #[arg(long)]
    all: bool,
}

impl Presentation {
    fn output(&self, selection: &Selection) -> Result<Output> {
        match &self.output {
            Some(path) if path.as_os_str() != "-" => {
                selection.refuse_as_output(path)?;
                Output::file(path, self.format == Format::Jsonl)
            }
            _ if self.format == Format::Table => Ok(Output::styled()),
            _ => Ok(Output::standard()),
        }
    }

    fn report(&self, tool: Tool, output: &Output) -> Box<dyn Report> {
        match self.format {
            Format::Table => {
                let width = comfy_table::Table::new().width().filter(|_| output.is_terminal());
                Box::new(Table::new(self.all, width, self.output.is_none()))
            }
            Format::Json => Box::new(Json::new(tool)),
            Format::Jsonl => Box::new(JsonLines(tool)),
        }
    }
}

pub fn run(Args { inputs, presentation, gate, settings }: Args) -> Result<Exit> {
    let selection = inputs.select()?;
    let scanner = settings.scanner()?;
    let mut output = presentation.output(&selection)?;
    let mut report = presentation.report(Tool::of(&scanner), &output);
    let mut progress = Progress::new(&scanner, selection.inputs.len());
    if output.is_terminal() && presentation.format != Format::Table {
        progress.hide();
    }

    // With nobody reading, the scan goes on only for as long as its exit code is open.
    let mut settled = false;
    let outcome = scanner.records(&selection.inputs, |record| {
        progress.add(&record);
        output.write(|out| report.record(&record, out))?;
        settled = output.is_closed() && gate.exit(progress.summary()) == Exit::Flagged;
        ensure!(!settled);
        Ok(())
    });
    let summary = progress.finish();
    if !settled {
        outcome?;
    }
    output.write(|out| report.finish(&summary, out))?;
    output.finish()?;
    settings.advise(&scanner, &summary);
    Ok(gate.exit(&summary))
}
