//! The output options that `scan` and `report` share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;

use super::output::Output;
use super::settings::isolated_extractor;
use super::tell;
use crate::detect::rules::RuleSet;
use crate::exhibit::Record;
use crate::input::refuse_as_output;
use crate::report::{Html, Json, JsonLines, Overlay, OverlayStyle, Report, Sarif, Table};
use crate::scan::Summary;
use crate::store::Tool;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The exhibits that need a person, worst first
    Table,
    /// One object
    Json,
    /// One record a line, streamed; the form in which scans are saved
    Jsonl,
    /// An overlay for a review platform or a spreadsheet, one row a document
    Csv,
    /// The same overlay with Concordance delimiters
    Dat,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// One self-contained page, for the lawyer who decides
    Html,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Presentation {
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

    /// Quote no exhibit text, for results that leave the firm
    #[arg(long)]
    no_excerpts: bool,
}

impl Presentation {
    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Opens the output, which must not be or lie inside any of `evidence`.
    pub fn open<'a>(
        &self,
        tool: Tool,
        rules: &RuleSet,
        evidence: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Printer> {
        let output = match self.output_file() {
            Some(path) => {
                refuse_as_output(path, evidence)?;
                Output::file(path, self.format == Format::Jsonl)?
            }
            None if self.format == Format::Table => Output::styled(),
            None => Output::standard(),
        };
        let report: Box<dyn Report> = match self.format {
            Format::Table => {
                let width = comfy_table::Table::new().width().filter(|_| output.is_terminal());
                Box::new(Table::new(self.all, width, self.output_file().is_none()))
            }
            Format::Json => Box::new(Json::new(tool)),
            Format::Jsonl => Box::new(JsonLines(tool)),
            Format::Csv => Box::new(Overlay::new(OverlayStyle::Csv)),
            Format::Dat => Box::new(Overlay::new(OverlayStyle::Dat)),
            Format::Html => {
                Box::new(Html::new(tool, rules, (!self.no_excerpts).then(isolated_extractor).transpose()?))
            }
            Format::Sarif => Box::new(Sarif::new(tool, rules)),
        };
        let streams_to_terminal = output.is_terminal() && self.format != Format::Table;
        Ok(Printer { output, report, no_excerpts: self.no_excerpts, streams_to_terminal })
    }
}

/// A report on its way to its output.
pub struct Printer {
    output: Output,
    report: Box<dyn Report>,
    no_excerpts: bool,
    pub streams_to_terminal: bool,
}

impl Printer {
    pub fn record(&mut self, mut record: Record) -> Result<()> {
        if self.no_excerpts {
            record.remove_excerpts();
        }
        self.output.write(|out| self.report.record(&record, out))
    }

    pub fn is_closed(&self) -> bool {
        self.output.is_closed()
    }

    pub fn finish(mut self, summary: &Summary) -> Result<()> {
        self.output.write(|out| self.report.finish(summary, out))?;
        self.report.notes().into_iter().for_each(tell);
        self.output.finish()
    }
}
