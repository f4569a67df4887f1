use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::gate::Exit;
use super::output::Output;
use super::progress::Progress;
use super::settings::Settings;
use crate::input::{LoadFiles, Selection};
use crate::report::show;

/// Print an exhibit's whole text as a machine reads it, with concealed text and findings marked
///
/// A container's members are printed too, each before the file that holds it. Exits with 3 when a
/// part could not be read.
#[derive(clap::Args)]
pub struct Args {
    /// The exhibit, or - for standard input
    path: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(Args { path, settings }: Args) -> Result<Exit> {
    ensure!(
        !path.is_dir(),
        "{} is a folder; name one exhibit in it, or use `docketscan scan`",
        path.display()
    );
    let selection = Selection::gather(&[path], None, &LoadFiles::default(), &[])?;
    let scanner = settings.scanner()?;
    let mut output = Output::styled();
    let mut progress = Progress::new(&scanner, 1);
    scanner.documents(&selection.inputs, |record, document| {
        progress.hide();
        progress.add(&record);
        output.write(|out| show(&record, &document, scanner.detector().rules(), out))
    })?;
    output.finish()?;
    let summary = progress.finish();
    settings.advise(&scanner, &summary);
    Ok(if summary.gap_reasons.is_empty() { Exit::Passed } else { Exit::Unchecked })
}
