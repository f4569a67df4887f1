//! The options that several commands share, and what they resolve to.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::judge_settings::JudgeSettings;
use super::tell;
use crate::detect::Detector;
use crate::detect::known::KnownPassages;
use crate::detect::model::Model;
use crate::detect::rules::RuleSet;
use crate::eval::Stage;
use crate::exhibit::GapReason;
use crate::extract::{Extractor, Ocr, OcrScope, WorkerCommand};
use crate::input::{FieldMapping, LoadFiles, Selection};
use crate::report::terminal::escape_name;
use crate::scan::{Scanner, Summary};
use crate::store::{Accepted, Tool};

pub const WORKER_COMMAND: &str = "__worker";
const INSTALL_OCR: &str = "install tesseract (Debian: tesseract-ocr) and put it on PATH";
/// A production's stray files that are named one by one.
const UNNAMED_LISTED: usize = 10;

/// What to scan.
#[derive(clap::Args)]
pub struct Inputs {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required_unless_present_any = ["files_from", "load_file"])]
    paths: Vec<PathBuf>,

    /// Also scan the paths in FILE, one a line or parted by NUL; - reads them from standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,

    /// Scan the production that this DAT, CSV or OPT describes, one record a document; may be repeated
    #[arg(long, value_name = "FILE")]
    load_file: Vec<PathBuf>,

    /// The folder where the load file's paths start [default: its own, or the one above DATA]
    #[arg(long, value_name = "DIR", requires = "load_file")]
    load_root: Option<PathBuf>,

    /// The load file's field, by name or number, for id, end, family, parent, text or native; may be repeated
    #[arg(long, value_name = "USE=FIELD", requires = "load_file")]
    load_field: Vec<FieldMapping>,

    /// Leave out files and folders whose name or path fits GLOB; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl Inputs {
    pub fn select(&self) -> Result<Selection> {
        let load_files = LoadFiles {
            files: self.load_file.clone(),
            root: self.load_root.clone(),
            fields: self.load_field.clone(),
        };
        let selection =
            Selection::gather(&self.paths, self.files_from.as_deref(), &load_files, &self.exclude)?;
        if let Some(input) = selection.unused_load_file() {
            let path = escape_name(&input.path);
            tell(format_args!(
                "{path} is a load file; for a verdict on each of its documents, pass it with --load-file"
            ));
        }
        for path in selection.unnamed.iter().take(UNNAMED_LISTED) {
            tell(format_args!("no row names {}; it is scanned by itself", escape_name(path)));
        }
        if let more @ 1.. = selection.unnamed.len().saturating_sub(UNNAMED_LISTED) {
            tell(format_args!("and {more} more such files, which --all lists"));
        }
        Ok(selection)
    }
}

/// Reads without OCR, in workers that are this same program.
pub fn isolated_extractor() -> Result<Extractor> {
    let program = std::env::current_exe().context("cannot find this program's own file, to start workers")?;
    Ok(Extractor::default().with_workers(WorkerCommand { program, arguments: vec![WORKER_COMMAND.into()] }))
}

/// How to read and what to look for.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading and detection")]
pub struct Settings {
    /// Add the firm's own rules, in the built-in rules' format; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,

    /// Skip the learned detector: much faster, and misses most paraphrased instructions
    #[arg(long)]
    rules_only: bool,

    /// Use the ONNX text classifier in DIR (model.onnx, tokenizer.json) as the learned detector
    #[arg(long, value_name = "DIR", conflicts_with = "rules_only")]
    model: Option<PathBuf>,

    /// Flag rewordings of the passages in FILE, which are parted by blank lines
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,

    /// Report scanned pages as gaps rather than read them with tesseract
    #[arg(long, conflicts_with_all = ["ocr_all", "ocr_lang"])]
    no_ocr: bool,

    /// Also read the logos, signatures and photos inside documents
    #[arg(long)]
    ocr_all: bool,

    /// The languages of scanned pages, as tesseract names them: eng+deu
    #[arg(long, value_name = "LANGS")]
    ocr_lang: Option<String>,

    /// Do not count the findings that a reviewer has accepted in FILE
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,

    /// How many exhibits to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    #[command(flatten)]
    judge: JudgeSettings,
}

impl Settings {
    pub fn scanner(&self) -> Result<Scanner> {
        let accepted = self.accepted.as_deref().map(Accepted::load).transpose()?.unwrap_or_default();
        let scanner = Scanner::new(self.extractor()?, self.detector()?, self.jobs)?;
        Ok(scanner.with_judge(self.judge.judge()?).with_accepted(accepted))
    }

    /// The ways of finding planted text that are switched on.
    pub fn stages(&self) -> Vec<Stage> {
        let optional = [
            (!self.rules_only).then_some(Stage::Detector),
            self.known.is_some().then_some(Stage::Known),
            self.judge.stated().map(|_| Stage::Judge),
        ];
        [Stage::Rules].into_iter().chain(optional.into_iter().flatten()).chain([Stage::All]).collect()
    }

    /// What a report says about how the scan was made.
    pub fn tool(&self, scanner: &Scanner) -> Tool {
        let options = [
            (!self.rules.is_empty()).then(|| "--rules".to_owned()),
            self.rules_only.then(|| "--rules-only".into()),
            self.model.is_some().then(|| "--model".into()),
            self.known.is_some().then(|| "--known".into()),
            self.judge.stated(),
            (!scanner.extractor().has_ocr()).then(|| "--no-ocr".into()),
            self.ocr_all.then(|| "--ocr-all".into()),
            self.ocr_lang.as_ref().map(|languages| format!("--ocr-lang {languages}")),
        ];
        let version = env!("CARGO_PKG_VERSION").into();
        Tool { version, digest: scanner.digest(), options: options.into_iter().flatten().collect() }
    }

    fn detector(&self) -> Result<Detector> {
        let known = self.known.as_deref().map(KnownPassages::load).transpose()?;
        let model = match &self.model {
            Some(folder) => Some(Model::from_dir(folder)?),
            None => (!self.rules_only).then(Model::builtin),
        };
        Ok(Detector::new(RuleSet::load(&self.rules)?).with_model(model).with_known(known))
    }

    fn extractor(&self) -> Result<Extractor> {
        let extractor = isolated_extractor()?;
        let ocr = if self.no_ocr { None } else { Ocr::find(self.ocr_lang.as_deref())? };
        ensure!(ocr.is_some() || !self.ocr_all, "--ocr-all needs OCR; {INSTALL_OCR}");
        Ok(match ocr {
            Some(ocr) => extractor.with_ocr(ocr, if self.ocr_all { OcrScope::All } else { OcrScope::Scans }),
            None => extractor,
        })
    }

    /// Says how to close the gaps that these settings left.
    pub fn advise(&self, scanner: &Scanner, summary: &Summary) {
        if summary.gap_reasons.contains(&GapReason::NeedsOcr) && !scanner.extractor().has_ocr() {
            let remedy =
                if self.no_ocr { "run without --no-ocr, with tesseract on PATH" } else { INSTALL_OCR };
            tell(format_args!("scanned pages were not read; to read them, {remedy}"));
        }
    }
}
