//! Splits a load file into rows. CSV crates cannot: þ and ¶ take two bytes in UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::exhibit::Gap;
use crate::exhibit::limits::{LOAD_FILE_COLUMNS, LOAD_FILE_ROW_BYTES, MIB};

const BUFFER_BYTES: usize = 256 * 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    pub delimiter: char,
    /// `None` in an OPT, which has no quoting.
    pub quote: Option<char>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Row {
    /// The line on which it starts, from 1.
    pub number: usize,
    pub cells: Vec<String>,
    /// Why the cells may not be the ones that were meant.
    pub fault: Option<Gap>,
}

impl Row {
    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(|cell| is_blank(cell))
    }
}

/// Old Windows programs end a file with Ctrl-Z.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c == '\u{1a}')
}

/// The lines of a load file as UTF-8, whichever way they end.
pub struct Lines {
    text: Box<dyn BufRead>,
    number: usize,
}

impl Lines {
    /// Without a byte order mark, the first `sample_bytes` decide between UTF-8 and Windows-1252.
    pub fn open(path: &Path, sample_bytes: u64) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let encoding = likely_encoding((&file).take(sample_bytes))?;
        file.rewind()?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        let text = decoder.encoding(Some(encoding)).bom_override(true).strip_bom(true).build(file);
        Ok(Self { text: Box::new(BufReader::with_capacity(BUFFER_BYTES, text)), number: 0 })
    }

    /// The next line without its end, or about `most_bytes` of it.
    pub fn next(&mut self, most_bytes: usize) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        while line.len() <= most_bytes {
            let buffer = self.text.fill_buf()?;
            let (length, end) = (buffer.len(), memchr::memchr2(b'\n', b'\r', buffer));
            line.extend_from_slice(&buffer[..end.unwrap_or(length)]);
            if let Some(end) = end {
                let may_go_on = buffer[end] == b'\r';
                self.text.consume(end + 1);
                if may_go_on && self.text.fill_buf()?.starts_with(b"\n") {
                    self.text.consume(1);
                }
                break;
            }
            self.text.consume(length);
            match length {
                0 if line.is_empty() => return Ok(None),
                0 => break,
                _ => {}
            }
        }
        self.number += 1;
        let line = String::from_utf8(line);
        Ok(Some(line.unwrap_or_else(|cut| String::from_utf8_lossy(cut.as_bytes()).into_owned())))
    }

    /// The next row that is not blank.
    pub fn next_row(&mut self, dialect: Dialect) -> io::Result<Option<Row>> {
        while let Some(line) = self.next(LOAD_FILE_ROW_BYTES)? {
            let mut row = Row { number: self.number, ..Row::default() };
            let mut bytes = line.len();
            // Load files that were joined end to end have a byte order mark at each seam.
            let mut is_open = dialect.split(line.trim_start_matches('\u{feff}'), false, &mut row.cells);
            while is_open && bytes <= LOAD_FILE_ROW_BYTES {
                let Some(line) = self.next(LOAD_FILE_ROW_BYTES - bytes)? else { break };
                bytes += line.len() + 1;
                is_open = dialect.split(&line, true, &mut row.cells);
            }
            if bytes > LOAD_FILE_ROW_BYTES {
                let most = LOAD_FILE_ROW_BYTES as u64 / MIB;
                row.fault =
                    Some(Gap::limit(format!("is longer than {most} MiB; ask for its text as a file")));
            } else if is_open {
                row.fault = Some(Gap::corrupt("has a quote that is never closed; the file may be cut off"));
            }
            if !row.is_blank() {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }
}

/// A few broken bytes must not turn UTF-8, and what it smuggles, into harmless mojibake.
fn likely_encoding(bytes: impl Read) -> io::Result<&'static Encoding> {
    let mut bytes = BufReader::with_capacity(BUFFER_BYTES, bytes);
    let (mut line, mut whole, mut broken) = (Vec::new(), 0, 0);
    while (&mut bytes).take(MIB).read_until(b'\n', &mut line)? > 0 {
        for chunk in line.utf8_chunks() {
            whole += chunk.valid().len() - chunk.valid().chars().count();
            broken += chunk.invalid().len();
        }
        line.clear();
    }
    Ok(if whole >= broken { UTF_8 } else { WINDOWS_1252 })
}

impl Dialect {
    pub fn cells(self, line: &str) -> Vec<String> {
        let mut cells = Vec::new();
        self.split(line, false, &mut cells);
        cells
    }

    /// Adds the cells of one line, going on with the last if that `is_open`. Says if one is left open.
    fn split(self, mut line: &str, mut is_open: bool, cells: &mut Vec<String>) -> bool {
        loop {
            let mut cell = if is_open { cells.pop().unwrap_or_default() + "\n" } else { String::new() };
            let opened = self.quote.and_then(|quote| line.trim_start_matches(' ').strip_prefix(quote));
            if let Some(quoted) = if is_open { Some(line) } else { opened } {
                let Some(rest) = self.unquote(quoted, &mut cell) else {
                    cells.push(cell);
                    return true;
                };
                (line, is_open) = (rest, false);
            }
            let end = line.split_once(self.delimiter).filter(|_| cells.len() < LOAD_FILE_COLUMNS);
            cell.push_str(end.map_or(line, |(last_of_cell, _)| last_of_cell));
            cells.push(cell);
            let Some((_, rest)) = end else { return false };
            line = rest;
        }
    }

    /// Appends quoted text to `cell`, and gives what follows the closing quote if this line has one.
    fn unquote<'a>(self, mut text: &'a str, cell: &mut String) -> Option<&'a str> {
        let quote = self.quote?;
        while let Some((before, after)) = text.split_once(quote) {
            cell.push_str(before);
            // Vendors seldom double a þ or ^ in the text, so these close only at the end of a cell.
            let next = after.trim_start_matches(' ');
            let closes = quote == '"' || next.is_empty() || next.starts_with(self.delimiter);
            text = match after.strip_prefix(quote) {
                Some(after_doubled) => after_doubled,
                None if closes => return Some(after),
                None => after,
            };
            cell.push(quote);
        }
        cell.push_str(text);
        None
    }
}
