//! Tells from a load file's first lines how it is delimited and what its columns are.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::columns::{Columns, FieldMapping, is_header};
use super::listing::is_path;
use super::rows::{Dialect, Lines, is_blank};
use crate::exhibit::limits::MIB;

/// Room for the titles and notes that people put above a header.
const HEAD_LINES: usize = 20;
const HEAD_BYTES: u64 = MIB;
/// The usual DAT delimiter, and the ¶ that editors show it as.
const DAT_DELIMITERS: [char; 2] = ['\u{14}', '¶'];
const OTHER_DELIMITERS: [char; 4] = ['|', '\t', ',', ';'];
const QUOTES: [char; 3] = ['þ', '^', '"'];
const OPT: Dialect = Dialect { delimiter: ',', quote: None };

pub struct Layout {
    pub dialect: Dialect,
    /// `None` for an OPT, whose columns are fixed.
    pub columns: Option<Columns>,
    /// The lines before the first document: titles and the header.
    pub leading_lines: usize,
    /// Whether only a load file would look like this.
    pub is_telltale: bool,
}

impl Layout {
    pub fn of(path: &Path, mappings: &[FieldMapping]) -> Result<Self> {
        ensure!(path.is_file(), "it does not exist or is not a file; check the path after --load-file");
        let mut lines = Lines::open(path, HEAD_BYTES)?;
        let head = std::iter::from_fn(|| lines.next(HEAD_BYTES as usize).transpose());
        let head: Vec<String> = head.take(HEAD_LINES).collect::<Result<_, _>>()?;
        let first =
            head.iter().position(|line| !is_blank(line)).context("it is empty; ask for a fresh copy")?;
        ensure!(
            !head[first].contains('\0'),
            "row {} is not text (UTF-16 needs a byte order mark); save the file as UTF-8",
            first + 1
        );

        let is_opt = is_opt_row(&head[first]);
        if is_opt || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("opt")) {
            let dialect = Dialect { quote: head[first].contains('"').then_some('"'), ..OPT };
            return Ok(Self { dialect, columns: None, leading_lines: 0, is_telltale: is_opt });
        }
        let read_line = |at: usize| {
            let dialect = dialect_of(&head[at], head.get(at + 1));
            (at, dialect, dialect.cells(&head[at]))
        };
        let above_documents = (first..head.len()).map(read_line).take_while(|(.., cells)| !has_path(cells));
        let headers = above_documents.filter(|(.., cells)| is_header(cells, mappings));
        let header = headers.min_by_key(|(.., cells)| could_be_title(cells));
        let is_known = header.is_some();
        let (at, dialect, cells) = header.unwrap_or_else(|| read_line(first));
        let is_telltale = is_known || has_path(&cells) || dialect.delimiter == DAT_DELIMITERS[0];
        let starts_with_number = cells[0].contains(|c: char| c.is_ascii_digit()) && cells.len() > 1;
        let is_document = !is_known && (has_path(&cells) || starts_with_number);
        let columns =
            Columns::new(cells, !is_document, mappings).with_context(|| format!("row {}", at + 1))?;
        Ok(Self {
            dialect,
            columns: Some(columns),
            leading_lines: at + usize::from(!is_document),
            is_telltale,
        })
    }
}

fn has_path(cells: &[String]) -> bool {
    cells.iter().any(|cell| is_path(cell.trim()))
}

/// A title such as "Bates,ABC001" has a known name too.
fn could_be_title(cells: &[String]) -> bool {
    match &cells.iter().filter(|cell| !is_blank(cell)).collect::<Vec<_>>()[..] {
        [_] => true,
        [_, value] => value.contains(char::is_numeric),
        _ => false,
    }
}

/// `key,volume,path,Y,folder,box,pagecount`
fn is_opt_row(line: &str) -> bool {
    matches!(&OPT.cells(line)[..], [_, _, path, y, _, _, _] if path.contains('.') && y.eq_ignore_ascii_case("y"))
}

fn dialect_of(line: &str, next_line: Option<&String>) -> Dialect {
    let opening = |line: &str| QUOTES.into_iter().find(|&quote| line.starts_with(quote));
    let most_used = || OTHER_DELIMITERS.into_iter().rev().max_by_key(|&it| line.matches(it).count());
    let delimiter = (DAT_DELIMITERS.into_iter().find(|&it| line.contains(it)).or_else(most_used))
        .expect("there are delimiters to choose from");
    let usual_quote = match delimiter {
        '\u{14}' | '¶' => 'þ',
        '|' => '^',
        _ => '"',
    };
    let quote = opening(line).or_else(|| opening(next_line?)).unwrap_or(usual_quote);
    Dialect { delimiter, quote: Some(quote) }
}
