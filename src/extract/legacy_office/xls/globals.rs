//! What all sheets of a workbook share: fonts, formats, strings, and the list of the sheets.

use encoding_rs::WINDOWS_1252;
use rustc_hash::FxHashMap;

use super::records::{Record, RichText, Strings};
use crate::exhibit::{Appearance, Colour, Document, Gap};
use crate::extract::bytes::Fields;
use crate::extract::legacy_office::compound::Compound;
use crate::extract::legacy_office::strings::code_page;
use crate::extract::office::locked;
use crate::extract::office::number_format::NumberFormat;
use crate::extract::office::paint::excel_palette;
use crate::extract::office::sheet::{HIDDEN_SHEET, VERY_HIDDEN_SHEET};
use crate::extract::office::word::TWIP;

const PASSWORD: u16 = 0x02f;
const FONT: u16 = 0x031;
const CODE_PAGE: u16 = 0x042;
const SHEET: u16 = 0x085;
const PALETTE: u16 = 0x092;
const CELL_FORMAT: u16 = 0x0e0;
const SHARED_STRINGS: u16 = 0x0fc;
const NUMBER_FORMAT: u16 = 0x41e;
const EXCEL_97: u16 = 0x600;
/// A workbook's own colours replace the numbered ones from here on.
const FIRST_OWN_COLOUR: usize = 8;
/// For historical reasons no font has this number.
const SKIPPED_FONT: u16 = 4;
const WINDOW_COLOUR: u16 = 0x41;

pub struct SheetEntry {
    pub offset: usize,
    pub name: String,
    pub hidden_by: Option<&'static str>,
}

pub struct Globals<'a> {
    pub strings: Strings,
    pub shared: Vec<RichText>,
    pub sheets: Vec<SheetEntry>,
    palette: Vec<Colour>,
    fonts: Vec<&'a [u8]>,
    cell_formats: Vec<&'a [u8]>,
    number_formats: FxHashMap<u16, NumberFormat>,
}

impl<'a> Globals<'a> {
    pub fn read(
        records: &[Record<'a>],
        compound: &mut Compound,
        document: &mut Document,
    ) -> Result<Self, Gap> {
        let is_modern = records.first().and_then(|begin| begin.body.u16_at(0)) >= Some(EXCEL_97);
        let mut globals = Self {
            strings: if is_modern { Strings::Flagged } else { Strings::Bytes(WINDOWS_1252) },
            shared: Vec::new(),
            sheets: Vec::new(),
            palette: excel_palette(),
            fonts: Vec::new(),
            cell_formats: Vec::new(),
            number_formats: FxHashMap::default(),
        };
        for record in records {
            let body = record.body;
            match record.kind {
                PASSWORD => return Err(locked()),
                CODE_PAGE if !is_modern => {
                    globals.strings = Strings::Bytes(code_page(body.u16_at(0).unwrap_or(0)))
                }
                FONT => globals.fonts.push(body),
                CELL_FORMAT => globals.cell_formats.push(body),
                SHEET => {
                    let entry = globals
                        .sheet_entry(record)
                        .ok_or_else(|| Gap::corrupt("its list of sheets is damaged"))?;
                    globals.sheets.push(entry);
                }
                PALETTE => {
                    for (index, slot) in globals.palette[FIRST_OWN_COLOUR..].iter_mut().enumerate() {
                        *slot = body.colour_at(2 + 4 * index).unwrap_or(*slot);
                    }
                }
                SHARED_STRINGS => {
                    let mut cursor = record.cursor(8);
                    globals.shared.extend(std::iter::from_fn(|| cursor.rich_text()));
                }
                _ => {
                    if record.kind == NUMBER_FORMAT {
                        globals.add_number_format(record);
                    }
                    compound.sweep(&record.joined(), "workbook", document);
                }
            }
        }
        Ok(globals)
    }

    fn sheet_entry(&self, record: &Record) -> Option<SheetEntry> {
        let hidden_by =
            [None, Some(HIDDEN_SHEET), Some(VERY_HIDDEN_SHEET), None][usize::from(record.body.u8_at(4)? & 3)];
        Some(SheetEntry {
            offset: record.body.size_at(0)?,
            name: record.cursor(6).short_string(self.strings)?,
            hidden_by,
        })
    }

    fn add_number_format(&mut self, record: &Record) {
        let code = record.cursor(2).grown_string(self.strings);
        self.number_formats.extend(record.body.u16_at(0).zip(code.as_deref().map(NumberFormat::parse)));
    }

    /// How a value looks in a cell format, with that format's font or a run's own.
    pub fn appearance(&self, cell_format: u16, run_font: Option<u16>, is_text: bool) -> Appearance {
        let Some(format) = self.cell_formats.get(usize::from(cell_format)) else {
            return Appearance::default();
        };
        let font = run_font.or(format.u16_at(0)).map(|number| number - u16::from(number > SKIPPED_FONT));
        let font = font.and_then(|index| self.fonts.get(usize::from(index)).copied()).unwrap_or_default();
        let (pattern, fill) = match self.strings {
            Strings::Flagged => (format.u8_at(17).map(|bits| bits >> 2), format.u16_at(18)),
            Strings::Bytes(_) => (format.u8_at(10).map(|bits| bits & 0x3f), format.u16_at(8)),
        };
        let appearance = Appearance {
            colour: font.u16_at(4).and_then(|index| self.colour(index)).or(Some(Colour::BLACK)),
            background: match pattern {
                None | Some(0) => Some(Colour::WHITE),
                Some(1) => fill.and_then(|bits| self.colour(bits & 0x7f)),
                Some(_) => None,
            },
            size_pt: font.u16_at(0).map(|height| f32::from(height) * TWIP),
            ..Appearance::default()
        };
        let number_format = format.u16_at(2).and_then(|index| self.number_formats.get(&index).copied());
        number_format.unwrap_or_default().apply(appearance, is_text)
    }

    fn colour(&self, index: u16) -> Option<Colour> {
        self.palette.get(usize::from(index)).copied().or((index == WINDOW_COLOUR).then_some(Colour::WHITE))
    }
}
