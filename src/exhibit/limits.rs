//! Every ceiling in the product, with its reason. Reaching one gives a gap, never a silent cut.

use std::time::Duration;

pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

/// A document that must be held whole to be read. Mailboxes and archives stream and are exempt.
pub const DOCUMENT_BYTES: u64 = GIB;

/// An archive entry is a bomb once it expands past both of these.
pub const ENTRY_BYTES: u64 = GIB;
pub const ENTRY_RATIO: u64 = 200;

/// All members of one file together, or [`ENTRY_RATIO`] times its size if that is more. Many
/// entries that each stay under [`ENTRY_BYTES`] are a bomb too.
pub const EXPANDED_BYTES: u64 = 4 * GIB;

/// Containers within containers. A long forwarded thread reaches about ten.
pub const NESTING_DEPTH: usize = 32;

/// Elements within elements of a page. Browsers stop nesting here too.
pub const HTML_DEPTH: usize = 512;

/// Selector tests for each node of a page, on average. A page built on a CSS framework takes under 500.
pub const CSS_STEPS_PER_NODE: usize = 5_000;

/// Text that the entities of one XML file may expand to. Ordinary entities abbreviate names.
pub const XML_ENTITY_BYTES: usize = 4 * MIB as usize;

/// Members of one file. The largest mailboxes hold about a million messages.
pub const MEMBERS: u64 = 5_000_000;

/// Members of a small file, or one for each of its bytes if that is more. Only nested copies pack tighter.
pub const SMALL_FILE_MEMBERS: u64 = 100_000;

/// One step of a member's path, which the record of everything inside it repeats. The whole name is scanned.
pub const MEMBER_NAME_BYTES: usize = 1_000;

/// One PDF stream, or one page's drawing instructions, unpacked. It must fit in a worker's memory.
pub const PDF_STREAM_BYTES: u64 = 512 * MIB;

/// PDF forms that draw other forms. The interpreter stops silently at 50.
pub const PDF_FORM_DEPTH: usize = 48;

/// Compressed text in one PNG file, unpacked. The longest XMP histories are a few MiB.
pub const PICTURE_TEXT_BYTES: u64 = 64 * MIB;

/// Pixels in one picture for OCR, which runs outside the workers' memory cap. A0 at 300 dpi fits.
pub const OCR_PIXELS: u64 = 150_000_000;

/// One row of a load file, which can hold a document's whole text.
pub const LOAD_FILE_ROW_BYTES: usize = 256 * MIB as usize;

/// Fields that a load file's row is split into; the rest stays in one. Platforms export a few hundred.
pub const LOAD_FILE_COLUMNS: usize = 10_000;

/// Resident memory of one worker process.
pub const WORKER_MEMORY_BYTES: u64 = 2 * GIB;

/// How long a parser may work without finishing a page or a member.
pub const PARSER_DEADLINE: Duration = Duration::from_secs(60);

/// How long a parser may work on one file, and as much again for each MiB. A small file can repeat a
/// slow page or member without end. Ordinary files take about a second for each MiB.
pub const FILE_DEADLINE: Duration = Duration::from_secs(120);

/// Members of one file that may kill a worker before the rest are given up. Each costs a re-read.
pub const FATAL_MEMBERS: usize = 8;

/// How long OCR may take over one page. An ordinary page takes under two seconds.
pub const OCR_PAGE_DEADLINE: Duration = Duration::from_secs(120);

/// Findings listed for one rule in one exhibit. More cannot change the verdict, so this is no gap.
pub const FINDINGS_PER_RULE: usize = 100;

/// Bytes of a passage that a finding quotes.
pub const EXCERPT_BYTES: usize = 2_000;

/// Nesting of the XML or the records in an Office file. Tables in text boxes in tables stay under 100.
pub const OFFICE_XML_DEPTH: usize = 256;

/// Nodes in one XML part of an Office file. They take 16 bytes each, and a filled cell takes three.
pub const OFFICE_XML_NODES: usize = 40_000_000;

/// Filled cells of one workbook, repeated ones included: ten full columns of Excel's longest sheet.
pub const SHEET_CELLS: u64 = 10_500_000;

/// Text of one Office file whose cells or pieces can repeat a stored string without end.
pub const OFFICE_TEXT_BYTES: u64 = 256 * MIB;

/// Texts times filled shapes on one slide, each pair of which is checked for overlap.
pub const SHAPE_PAIRS: usize = 50_000_000;

/// Tokens of one text that the learned detector's transformer reads, and the bytes of text that earn
/// one more. Ordinary text needs a tenth of that; text built to pass the gate would take minutes a megabyte.
pub const MODEL_TOKENS: usize = 25_000;
pub const BYTES_PER_MODEL_TOKEN: usize = 64;
