use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::accept::list_stale;
use super::gate::{EXIT_CODES, Exit, Gate};
use super::presentation::Presentation;
use super::progress::Progress;
use super::settings::{Inputs, Settings};
use super::tell;
use crate::store::{Earlier, SavedScan};

/// Give a verdict for each exhibit
#[derive(clap::Args)]
#[command(after_long_help = EXIT_CODES)]
pub struct Args {
    /// Reuse what a saved scan (--format jsonl) found in exhibits that have not changed
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(Args { resume, inputs, presentation, gate, settings }: Args) -> Result<Exit> {
    let selection = inputs.select()?;
    let scanner = settings.scanner()?;
    let tool = settings.tool(&scanner);
    let earlier = resume.map(|saved| load_earlier(&saved, &tool.digest)).transpose()?.unwrap_or_default();
    let mut printer = presentation.open(tool, scanner.detector().rules(), selection.evidence())?;
    let mut progress = Progress::new(&scanner, selection.inputs.len());
    if printer.streams_to_terminal {
        progress.hide();
    }

    // With nobody reading, the scan goes on only for as long as its exit code is open.
    let mut settled = false;
    let outcome = scanner.records(&selection.inputs, &earlier, |record| {
        progress.add(&record);
        printer.record(record)?;
        settled = printer.is_closed() && gate.exit(progress.summary()) == Exit::Flagged;
        ensure!(!settled);
        Ok(())
    });
    let summary = progress.finish();
    if settled {
        return Ok(Exit::Flagged);
    }
    outcome?;
    printer.finish(&summary)?;
    list_stale(scanner.accepted());
    settings.advise(&scanner, &summary);
    Ok(gate.exit(&summary))
}

fn load_earlier(saved: &Path, digest: &str) -> Result<Earlier> {
    let earlier = Earlier::new(SavedScan::load(saved)?, digest);
    if earlier.outdated > 0 {
        let (count, saved) = (earlier.outdated, saved.display());
        tell(format_args!(
            "{count} exhibits in {saved} were scanned with other settings and are scanned again"
        ));
    }
    Ok(earlier)
}
