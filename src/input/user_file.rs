//! Opens the files that the user, not the other side, supplies: saved scans, cases, replies.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use lzma_rust2::XzReader;

/// A file, or standard input for `-`, as UTF-8. PowerShell saves redirected output as UTF-16, and
/// sets of cases often come as `.xz`.
pub fn open_text(path: &Path) -> Result<impl BufRead + use<>> {
    let open = || File::open(path).with_context(|| format!("cannot read {}; check the path", path.display()));
    let bytes: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xz")) {
        Box::new(XzReader::new(BufReader::new(open()?), true))
    } else {
        Box::new(open()?)
    };
    Ok(BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes)))
}
