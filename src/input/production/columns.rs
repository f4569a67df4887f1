//! Which columns of a load file identify a document and lead to its files.

use std::str::FromStr;

use anyhow::{Context, Result};

/// Field names quoted in a message.
const NAMES_LISTED: usize = 30;
const NAME_CHARS: usize = 40;

/// What a column is used for.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
enum Purpose {
    Id,
    /// The number of the last page.
    End,
    Family,
    Parent,
    Text,
    Native,
}

impl Purpose {
    /// The names that vendors use, without case or punctuation, the surest first.
    fn names(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::Id => {
                "begbates beginbates batesbeg batesbegin batesstart startbates beginningbates begbatesno \
                 begbatesnum begbatesnumber beginbatesnumber batesnumberbegin firstbates prodbeg prodbegin \
                 prodbegbates prodbegdoc prodbegno productionbeginbates productionbegbates begprod \
                 controlnumber controlno controlnum controlid begcontrol begdoc begindoc begdocno begno \
                 batesnumber batesno batesnum bates docid documentid docno docnumber documentnumber \
                 identifier id"
            }
            Self::End => {
                "endbates batesend endingbates endbatesno endbatesnum endbatesnumber batesnumberend lastbates \
                 prodend prodendbates prodenddoc prodendno productionendbates endprod endcontrol enddoc endno"
            }
            Self::Family => {
                "begattach beginattach begattachment beginattachment attachbeg attachbegin begatt \
                 batesbegattach batesbeginattach begbatesattach prodbegattach productionbeginattachment \
                 begfamily beginfamily familybegin groupidentifier groupid familyid familyidentifier \
                 familygroup family"
            }
            Self::Parent => "parentid parentbates parentdocid parentdocumentid parentcontrolnumber",
            Self::Text => {
                "textpath textlink textfile textfilepath textfilelink txtpath ocrpath ocrlink ocrtextpath \
                 extractedtextpath extractedtextlink fulltextpath textprecedence \
                 extractedtext fulltext ocrtext ocr doctext documenttext text"
            }
            Self::Native => {
                "nativepath nativelink nativefile nativefilepath nativefilelink nativelocation doclink \
                 filelink itempath filepath"
            }
        };
        names.split(' ')
    }
}

/// `--load-field text=Body`: the column for a purpose, by name or number. An empty name means none.
#[derive(Clone, Debug)]
pub struct FieldMapping {
    purpose: Purpose,
    column: String,
}

impl FromStr for FieldMapping {
    type Err = &'static str;

    fn from_str(mapping: &str) -> Result<Self, Self::Err> {
        let parsed = mapping.split_once('=').and_then(|(purpose, column)| {
            Some(Self { purpose: purpose.trim().parse().ok()?, column: column.trim().into() })
        });
        parsed.ok_or("write USE=FIELD, where USE is id, end, family, parent, text or native")
    }
}

/// Columns are numbered from 0.
pub struct Columns {
    /// `column 1`, `column 2` and so on if there is no header.
    pub names: Vec<String>,
    pub has_header: bool,
    pub id: usize,
    pub end: Option<usize>,
    pub family: Option<usize>,
    pub parent: Option<usize>,
    /// Some load files have both the text and a path to it.
    pub texts: Vec<usize>,
    pub natives: Vec<usize>,
    /// Whether the user said which columns hold text or natives, so that no others are looked for.
    pub texts_are_mapped: bool,
    pub natives_are_mapped: bool,
}

impl Columns {
    pub fn new(first_row: Vec<String>, has_header: bool, mappings: &[FieldMapping]) -> Result<Self> {
        let name = |(at, cell): (usize, &String)| match cell.trim() {
            name if has_header && !name.is_empty() => name.to_owned(),
            _ => format!("column {}", at + 1),
        };
        let names: Vec<String> = first_row.iter().enumerate().map(name).collect();
        let keys: Vec<String> = names.iter().map(|name| key(name)).collect();
        let listed = || {
            let short = |name: &String| format!("{name:.NAME_CHARS$}");
            names.iter().take(NAMES_LISTED).map(short).collect::<Vec<_>>().join(", ")
        };
        let mapped = |purpose| mappings.iter().filter(move |mapping| mapping.purpose == purpose);
        let is_mapped = |purpose| mapped(purpose).next().is_some();
        let find = |purpose: Purpose| -> Result<Vec<usize>> {
            if !is_mapped(purpose) {
                let keys = &keys;
                let columns_named = |known| (0..keys.len()).filter(move |&at| keys[at] == known);
                let most = if purpose == Purpose::Text { usize::MAX } else { 1 };
                return Ok(purpose.names().flat_map(columns_named).take(most).collect());
            }
            let column_of = |FieldMapping { column, .. }: &FieldMapping| {
                let numbered = column.parse().ok().filter(|number| (1..=keys.len()).contains(number));
                (keys.iter().position(|name| *name == key(column)).or(numbered.map(|number| number - 1)))
                    .with_context(|| format!("no field {column:?} for --load-field; there are: {}", listed()))
            };
            mapped(purpose).filter(|mapping| !mapping.column.is_empty()).map(column_of).collect()
        };
        let one = |purpose| find(purpose).map(|columns| columns.first().copied());
        let id = one(Purpose::Id)?.or((!has_header).then_some(0)).with_context(|| {
            format!(
                "no field is known to hold Bates numbers; pass --load-field id=FIELD with one of: {}",
                listed()
            )
        })?;
        Ok(Self {
            id,
            end: one(Purpose::End)?,
            family: one(Purpose::Family)?,
            parent: one(Purpose::Parent)?,
            texts: find(Purpose::Text)?,
            natives: find(Purpose::Native)?,
            texts_are_mapped: is_mapped(Purpose::Text),
            natives_are_mapped: is_mapped(Purpose::Native),
            has_header,
            names,
        })
    }

    /// Whether a text column's name says that it holds paths and never the text itself.
    pub fn holds_only_paths(&self, column: usize) -> bool {
        let name = key(&self.names[column]);
        ["path", "link", "file"].iter().any(|ending| name.ends_with(ending))
    }
}

/// Whether a row names the column of identifiers, or one that leads to files.
pub fn is_header(cells: &[String], mappings: &[FieldMapping]) -> bool {
    let named =
        mappings.iter().map(|mapping| key(&mapping.column)).filter(|name| name.contains(char::is_alphabetic));
    let known = [Purpose::Id, Purpose::Native].into_iter().flat_map(Purpose::names).map(String::from);
    let names: Vec<String> = named.chain(known).collect();
    cells.iter().any(|cell| names.contains(&key(cell)))
}

fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
