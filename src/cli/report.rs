use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::accept::list_stale;
use super::gate::{EXIT_CODES, Exit, Gate};
use super::presentation::Presentation;
use super::tell;
use crate::detect::rules::RuleSet;
use crate::input::evidence_around;
use crate::report::terminal::escape_name;
use crate::scan::Summary;
use crate::store::{Accepted, FileRecords, Merged, SavedScan};

/// Merge saved scans and print them in any format
#[derive(clap::Args)]
#[command(after_long_help = EXIT_CODES)]
pub struct Args {
    /// Scans saved with --format jsonl, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    scans: Vec<PathBuf>,

    /// Count the findings as accepted in FILE, in place of what the scans were saved with
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,

    /// The firm's own rules that the scans used, to explain their findings; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,

    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    gate: Gate,
}

pub fn run(Args { scans, accepted, rules, presentation, gate }: Args) -> Result<Exit> {
    let accepted = accepted.as_deref().map(Accepted::load).transpose()?;
    let merged = Merged::new(scans.iter().map(|path| load_whole(path)).collect::<Result<_>>()?);
    warn_of_mismatches(&merged);

    let volumes: Vec<_> = merged.load_files().into_iter().map(Path::new).map(evidence_around).collect();
    // Only a file that exists can be one of the exhibits, and there may be very many of those.
    let replaces_a_file = presentation.output_file().is_some_and(Path::exists);
    let exhibits = merged.paths().map(Path::new).filter(|_| replaces_a_file);
    let evidence = scans.iter().chain(&volumes).map(PathBuf::as_path).chain(exhibits);
    let mut printer = presentation.open(merged.tool(), &RuleSet::load(&rules)?, evidence)?;
    let mut summary = Summary::default();
    let mut file = FileRecords::new(accepted.as_ref());
    for record in merged.into_records() {
        let record = file.complete(record);
        summary.add(&record);
        printer.record(record)?;
    }
    printer.finish(&summary)?;
    accepted.iter().for_each(list_stale);
    Ok(gate.exit(&summary))
}

fn load_whole(path: &Path) -> Result<SavedScan> {
    let scan = SavedScan::load(path)?;
    let path = path.display();
    ensure!(!scan.cut_off, "{path} is cut off; finish that scan with `docketscan scan --resume {path}`");
    ensure!(scan.records().next().is_some(), "{path} holds no exhibit; run that scan again");
    Ok(scan)
}

fn warn_of_mismatches(merged: &Merged) {
    if let Some(first) = merged.overlaps.first() {
        let (count, first) = (merged.overlaps.len(), escape_name(first));
        tell(format_args!(
            "the scans overlap in {count} exhibits, such as {first}; each content is reported once"
        ));
    }
    if merged.tools.len() > 1 {
        tell("the scans were made with different settings, so their verdicts are not comparable:");
        for tool in &merged.tools {
            tell(escape_name(&format!(
                "  digest {}, version {} {}",
                tool.digest,
                tool.version,
                tool.options.join(" ")
            )));
        }
    }
}
