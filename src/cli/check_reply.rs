use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::gate::Exit;
use super::output::Output;
use crate::fence::{Canary, Leak};
use crate::input::open_text;

/// Look for a leaked canary in a model's reply
///
/// Exits with 1 when the reply holds the canary or a long run of the preamble, plain or disguised.
#[derive(clap::Args)]
pub struct Args {
    /// The manifest.json that `fence --canary` wrote
    #[arg(long, value_name = "FILE")]
    manifest: PathBuf,

    /// The file that holds the reply, or - for standard input
    reply: PathBuf,
}

pub fn run(Args { manifest, reply }: Args) -> Result<Exit> {
    let canary = Canary::from_manifest(open_text(&manifest)?).with_context(|| {
        format!("found no canary in {}; name a manifest that `fence --canary` wrote", manifest.display())
    })?;
    let mut bytes = Vec::new();
    open_text(&reply)?.read_to_end(&mut bytes).with_context(|| format!("cannot read {}", reply.display()))?;
    let (outcome, exit) = match canary.leak_in(&String::from_utf8_lossy(&bytes)) {
        Some(Leak::Canary) => ("leak: the reply holds the canary", Exit::Flagged),
        Some(Leak::Preamble) => ("leak: the reply repeats a long run of the preamble", Exit::Flagged),
        None => ("no leak found", Exit::Passed),
    };
    Output::print(|out| writeln!(out, "{outcome}")).map(|()| exit)
}
