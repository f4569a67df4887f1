use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::gate::{Exit, FailOn, Gate};
use super::output::clean_up_on_interrupt;
use super::progress::Progress;
use super::settings::{Inputs, Settings};
use super::tell;
use crate::fence::{Fence, Layout, Options, PromptFolder, Question};
use crate::input::refuse_as_output;
use crate::report::terminal::escape_name;

/// Gaps named one by one. `scan` lists them all.
const GAPS_NAMED: usize = 20;

/// Write prompt files that quote the exhibits as untrusted evidence
///
/// Writes prompt.txt and manifest.json. Exits with 3 when part of an exhibit was not read, and
/// under --policy block with 1 when one is hostile.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,

    /// The folder for the prompt files, which must be outside what is scanned
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Replace the prompt files and manifest of an earlier run
    #[arg(long)]
    force: bool,

    /// Write one file for each exhibit
    #[arg(long)]
    split: bool,

    /// Pack the exhibits into files of at most N characters, each with its own preamble
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,

    /// Also mark every line of an exhibit as quoted
    #[arg(long)]
    datamark: bool,

    /// Put a fresh secret in the preamble, for `check-reply` to look for
    #[arg(long)]
    canary: bool,

    /// What to do when an exhibit is hostile
    #[arg(long, default_value = "flag")]
    policy: Policy,

    /// Fence only the passages that bear on this question
    #[arg(long, value_name = "QUESTION")]
    query: Option<String>,

    /// How many passages --query keeps
    #[arg(long, value_name = "N", default_value = "6", requires = "query")]
    top: NonZeroUsize,

    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Policy {
    /// Write the files, with a note that names the exhibits by id
    Flag,
    /// Write nothing if an exhibit reaches --fail-on or was not fully read
    Block,
}

pub fn run(args: Args) -> Result<Exit> {
    let selection = args.inputs.select()?;
    refuse_as_output(&args.out, selection.evidence())?;
    let folder = PromptFolder::new(&args.out, args.force)?;
    let scanner = args.settings.scanner()?;
    let mut fence = Fence::new(Options {
        layout: Layout { split: args.split, max_chars: args.max_chars },
        datamark: args.datamark,
        canary: args.canary,
        query: args.query.as_deref().map(|question| (Question::new(question), args.top)),
    })?;
    if args.policy == Policy::Flag && args.gate.fail_on == FailOn::Suspicious {
        tell("--fail-on holds exhibits back only with --policy block");
    }

    let mut progress = Progress::new(&scanner, selection.inputs.len());
    let mut gaps = Vec::new();
    scanner.documents(&selection.inputs, |record, document| {
        progress.add(&record);
        if let Some(gap) = record.gaps.first().filter(|_| gaps.len() < GAPS_NAMED) {
            gaps.push(escape_name(&format!("not fully read: {} ({gap})", record.name())));
        }
        fence.add(record, document)
    })?;
    let summary = progress.finish();
    let bundle = fence.finish()?;
    gaps.into_iter().for_each(tell);
    args.settings.advise(&scanner, &summary);

    let has_gaps = args.gate.fails_on_gaps(&summary);
    if args.policy == Policy::Block {
        let blocked: Vec<_> =
            bundle.flagged().iter().filter(|(_, verdict)| args.gate.fails_on(*verdict)).collect();
        blocked.iter().for_each(|(name, verdict)| tell(format_args!("{verdict}: {}", escape_name(name))));
        if !blocked.is_empty() {
            tell("nothing was written; set these exhibits aside and run again");
            return Ok(Exit::Flagged);
        }
        if has_gaps {
            tell("nothing was written; set aside what was not fully read, or pass --allow-unchecked");
            return Ok(Exit::Unchecked);
        }
    }
    bundle.message().into_iter().for_each(tell);
    clean_up_on_interrupt();
    let files = bundle.write(folder, &args.settings.tool(&scanner))?;
    let plural = if files == 1 { "" } else { "s" };
    tell(format_args!(
        "{summary}; wrote {files} prompt file{plural} and the manifest to {}",
        args.out.display()
    ));
    Ok(if has_gaps { Exit::Unchecked } else { Exit::Passed })
}
