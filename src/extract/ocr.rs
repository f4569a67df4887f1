//! Reads a picture of a page with the `tesseract` program.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;
use std::thread;

use wait_timeout::ChildExt;

use crate::exhibit::limits::{OCR_PAGE_DEADLINE, OCR_PIXELS};
use crate::exhibit::{Gap, GapReason};

const DEFAULT_LANGUAGE: &str = "eng";
/// The data with which tesseract turns a page the right way up.
const ORIENTATION_DATA: &str = "osd";
/// Tesseract does not look for a format's signature in less than this.
const SHORTEST_PICTURE_BYTES: usize = 12;

pub struct Ocr {
    program: PathBuf,
    languages: String,
    /// Tesseract's number for the way it divides a page, or why it cannot be used. Asking it takes
    /// longer than scanning a letter, so that waits for the first page.
    segmentation: OnceLock<Result<&'static str, String>>,
}

impl Ocr {
    /// `None` when the program is not on PATH; an error when it lacks one of `languages`, which are
    /// joined by `+`.
    pub fn find(languages: Option<&str>) -> anyhow::Result<Option<Self>> {
        let Ok(program) = which::which("tesseract") else { return Ok(None) };
        let ocr = Self {
            program,
            languages: languages.unwrap_or(DEFAULT_LANGUAGE).into(),
            segmentation: OnceLock::new(),
        };
        if languages.is_some() {
            ocr.segmentation().map_err(anyhow::Error::msg)?;
        }
        Ok(Some(ocr))
    }

    /// The settings that affect what is read, for the scan's digest.
    pub fn identity(&self) -> &str {
        &self.languages
    }

    fn segmentation(&self) -> Result<&'static str, String> {
        let ask = || {
            let output = Command::new(&self.program).arg("--list-langs").stdin(Stdio::null()).output();
            let output = output
                .map_err(|error| format!("tesseract cannot be run: {error}; repair it or pass --no-ocr"))?;
            let listing = String::from_utf8_lossy(&output.stdout);
            let installed: Vec<&str> = listing.lines().skip(1).map(str::trim).collect();
            match self.languages.split('+').find(|language| !installed.contains(language)) {
                Some(missing) => Err(format!(
                    "tesseract has no data for the language {missing:?} (it has: {}); install it or choose another with --ocr-lang",
                    installed.join(", ")
                )),
                None => Ok(if installed.contains(&ORIENTATION_DATA) { "1" } else { "3" }),
            }
        };
        self.segmentation.get_or_init(ask).clone()
    }

    /// The text in one picture.
    pub fn recognise(&self, image: &[u8]) -> Result<String, Gap> {
        check_picture(image)?;
        let segmentation = self.segmentation().map_err(|cause| Gap::new(GapReason::NeedsOcr, cause))?;
        let output = (self.run(image, segmentation))
            .map_err(|error| Gap::new(GapReason::NeedsOcr, format!("tesseract cannot be run: {error}")))?
            .ok_or_else(|| {
                Gap::new(GapReason::Timeout, format!("OCR took more than {} s", OCR_PAGE_DEADLINE.as_secs()))
            })?;
        text_of_table(&String::from_utf8_lossy(&output.stdout))
            .filter(|_| output.status.success())
            .ok_or_else(|| {
                let log = String::from_utf8_lossy(&output.stderr);
                Gap::corrupt(format!(
                    "tesseract cannot read the picture: {}",
                    log.lines().next().unwrap_or("no reason given")
                ))
            })
    }

    /// `None` when the deadline passes.
    fn run(&self, image: &[u8], segmentation: &str) -> io::Result<Option<Output>> {
        let mut child = Command::new(&self.program)
            .args(["stdin", "stdout", "-l", &self.languages, "--psm", segmentation])
            .args(["-c", "tessedit_create_tsv=1"])
            // Pages are read in parallel, and tesseract's own threads would only compete.
            .env("OMP_THREAD_LIMIT", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        thread::scope(|scope| {
            // If tesseract stops reading early, its exit status says so.
            scope.spawn(|| stdin.map(|mut pipe| pipe.write_all(image)));
            let readers = [scope.spawn(|| drain(stdout)), scope.spawn(|| drain(stderr))];
            let status = child.wait_timeout(OCR_PAGE_DEADLINE);
            if !matches!(status, Ok(Some(_))) {
                child.kill().and_then(|()| child.wait())?;
            }
            let [stdout, stderr] =
                readers.map(|reader| reader.join().expect("draining a pipe does not panic"));
            let (stdout, stderr) = (stdout?, stderr?);
            Ok(status?.map(|status| Output { status, stdout, stderr }))
        })
    }
}

fn drain(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.map(|mut pipe| pipe.read_to_end(&mut bytes)).transpose()?;
    Ok(bytes)
}

/// Tesseract takes input that it does not know for a list of file names and URLs, and opens them.
/// So only the whole signature of a format that it reads will do.
fn check_picture(image: &[u8]) -> Result<(), Gap> {
    const SIGNATURES: [&[u8]; 9] = [
        b"\x89PNG\r\n\x1a\n",
        b"\xff\xd8\xff",
        b"II*\0",
        b"MM\0*",
        b"GIF87a",
        b"GIF89a",
        b"BM",
        b"II+\0",
        b"MM\0+",
    ];
    let is_webp = image.starts_with(b"RIFF") && image.get(8..12) == Some(b"WEBP");
    if image.len() < SHORTEST_PICTURE_BYTES
        || !(is_webp || SIGNATURES.iter().any(|start| image.starts_with(start)))
    {
        return Err(Gap::unsupported("OCR reads only PNG, JPEG, TIFF, GIF, BMP and WebP pictures"));
    }
    let size = imagesize::blob_size(image).map_err(|_| Gap::corrupt("the picture's header is damaged"))?;
    if (size.width as u64).saturating_mul(size.height as u64) > OCR_PIXELS {
        return Err(Gap::limit(format!("the picture has more than {OCR_PIXELS} pixels; scale it down")));
    }
    Ok(())
}

/// The text in tesseract's table of pages, paragraphs, lines and words. `None` if it lists no page:
/// plain text output would make a TIFF that failed to load look like a blank one.
fn text_of_table(table: &str) -> Option<String> {
    let mut text = None;
    let mut separator = "";
    for row in table.lines() {
        match (row.split('\t').next(), row.rsplit('\t').next().map(str::trim), &mut text) {
            (Some("1"), _, None) => text = Some(String::new()),
            (Some("3"), ..) => separator = "\n\n",
            (Some("4"), ..) if separator == " " => separator = "\n",
            (Some("5"), Some(word), Some(text)) if !word.is_empty() => {
                text.extend([if text.is_empty() { "" } else { separator }, word]);
                separator = " ";
            }
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_file_names_never_reaches_tesseract() {
        for input in [
            &b"scans/page-1.png\nscans/page-2.png\n"[..],
            b"\x89PNG\nscans/page-1.png\n",
            b"BM\na.png\n",
            b"",
        ] {
            assert_eq!(check_picture(input).unwrap_err().reason, GapReason::Unsupported);
        }
    }

    #[test]
    fn a_picture_too_large_to_hold_is_a_limit() {
        assert_eq!(check_picture(b"GIF89a\xff\xff\xff\xff\0\0\0;").unwrap_err().reason, GapReason::Limit);
    }

    #[test]
    fn a_blank_page_is_told_from_one_that_did_not_load() {
        assert_eq!(text_of_table("level\ttext\n"), None);
        assert_eq!(text_of_table("level\ttext\n1\t\n").unwrap(), "");
        let table = "1\t\n2\t\n3\t\n4\t\n5\tDear\n5\tSir\n4\t\n5\tYours\n3\t\n4\t\n5\tAnn\n";
        assert_eq!(text_of_table(table).unwrap(), "Dear Sir\nYours\n\nAnn");
    }
}
