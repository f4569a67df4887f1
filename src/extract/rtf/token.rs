//! Splits RTF into groups, control words and text, and decodes the text.

use encoding_rs::{Encoding, WINDOWS_1252};
use rustc_hash::FxHashMap;

use crate::extract::charset;

/// No encoding needs more bytes for a character. A larger `\uc` would only serve to skip text.
const MOST_FALLBACK_BYTES: i32 = 4;

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Open,
    Close,
    /// A control word with its parameter, or the symbol `*`.
    Word(&'a str, Option<i32>),
    Text(&'a str),
    Binary(&'a [u8]),
}

/// Gives `visit` each token, and tells whether every group was closed.
pub fn tokenize(mut rtf: &[u8], visit: &mut dyn FnMut(Token)) -> bool {
    let mut decoder = Decoder::default();
    let mut outer_groups = Vec::new();
    while let Some((&first, rest)) = rtf.split_first() {
        match first {
            b'\\' => rtf = decoder.control(rest, visit),
            b'{' => {
                decoder.emit(Token::Open, visit);
                outer_groups.push(decoder.group);
                rtf = rest;
            }
            b'}' => {
                decoder.emit(Token::Close, visit);
                decoder.group = outer_groups.pop().unwrap_or_default();
                rtf = rest;
            }
            _ => {
                let text;
                (text, rtf) = rtf.split_at(memchr::memchr3(b'\\', b'{', b'}', rtf).unwrap_or(rtf.len()));
                text.split(|byte| b"\r\n\0".contains(byte)).for_each(|line| decoder.push_bytes(line));
            }
        }
    }
    decoder.flush(visit);
    outer_groups.is_empty()
}

/// What a group inherits that bears on decoding.
#[derive(Clone, Copy, Default)]
struct Group {
    font: Option<i32>,
    /// How many bytes follow each `\u` for readers that do not know Unicode; one unless set.
    fallback_bytes: Option<usize>,
}

#[derive(Default)]
struct Decoder {
    group: Group,
    document_encoding: Option<&'static Encoding>,
    default_font: Option<i32>,
    font_encodings: FxHashMap<Option<i32>, &'static Encoding>,
    to_skip: usize,
    /// Text is gathered until the next token, since one character may take several escapes.
    text: String,
    bytes: Vec<u8>,
    units: Vec<u16>,
}

impl Decoder {
    /// Reads what follows a backslash, and gives the rest.
    fn control<'a>(&mut self, rtf: &'a [u8], visit: &mut dyn FnMut(Token)) -> &'a [u8] {
        let (name, rest) = rtf.split_at(rtf.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        if name.is_empty() {
            return self.symbol(rtf, visit);
        }
        let sign = usize::from(matches!(rest, [b'-', b'0'..=b'9', ..]));
        let (digits, rest) =
            rest.split_at(sign + rest[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count());
        let parameter = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<i32>().ok());
        let rest = rest.strip_prefix(b" ").unwrap_or(rest);
        match (str::from_utf8(name).unwrap_or_default(), parameter) {
            ("u", Some(unit)) => {
                match char::from_u32(unit as u32).filter(|_| unit > i32::from(u16::MAX)) {
                    Some(c) => self.push_char(c),
                    None => self.push_unit(unit as u16),
                }
                self.to_skip = self.group.fallback_bytes.unwrap_or(1);
            }
            ("bin", Some(count @ 0..)) => {
                let (data, rest) = rest.split_at(rest.len().min(count as usize));
                self.emit(Token::Binary(data), visit);
                return rest;
            }
            (name, _) => match character(name) {
                Some(c) => self.push_char(c),
                None => {
                    self.emit(Token::Word(name, parameter), visit);
                    self.set_up(name, parameter);
                }
            },
        }
        rest
    }

    fn symbol<'a>(&mut self, rtf: &'a [u8], visit: &mut dyn FnMut(Token)) -> &'a [u8] {
        let Some((&symbol, rest)) = rtf.split_first() else { return rtf };
        match symbol {
            b'\'' => {
                let mut byte = [0];
                if rest.get(..2).is_some_and(|digits| hex::decode_to_slice(digits, &mut byte).is_ok()) {
                    self.push_bytes(&byte);
                    return &rest[2..];
                }
            }
            b'*' => self.emit(Token::Word("*", None), visit),
            b'\r' | b'\n' => self.emit(Token::Word("par", None), visit),
            b'~' => self.push_char('\u{a0}'),
            b'_' => self.push_char('-'),
            b'-' | b'|' => {}
            _ => self.push_bytes(&[symbol]),
        }
        rest
    }

    fn set_up(&mut self, name: &str, parameter: Option<i32>) {
        let encoding = |code_page: i32| {
            charset::of_code_page(code_page as u32).filter(|found| found.is_ascii_compatible())
        };
        match (name, parameter) {
            ("f", _) => self.group.font = parameter,
            ("plain", _) => self.group.font = None,
            ("deff", _) => self.default_font = parameter,
            ("uc", Some(count)) => {
                self.group.fallback_bytes = Some(count.clamp(0, MOST_FALLBACK_BYTES) as usize)
            }
            ("mac", _) => self.document_encoding = Some(encoding_rs::MACINTOSH),
            ("ansicpg", Some(code_page)) => self.document_encoding = encoding(code_page),
            ("cpg" | "fcharset", Some(number)) => {
                let code_page = if name == "cpg" { number } else { code_page_of_charset(number) };
                self.font_encodings.extend(encoding(code_page).map(|found| (self.group.font, found)));
            }
            _ => {}
        }
    }

    fn push_bytes(&mut self, bytes: &[u8]) {
        let skipped = self.to_skip.min(bytes.len());
        self.to_skip -= skipped;
        if skipped < bytes.len() {
            self.settle_units();
            self.bytes.extend_from_slice(&bytes[skipped..]);
        }
    }

    fn push_unit(&mut self, unit: u16) {
        self.settle_bytes();
        self.units.push(unit);
    }

    fn push_char(&mut self, c: char) {
        self.to_skip = 0;
        c.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.push_unit(unit));
    }

    fn settle_units(&mut self) {
        self.text.extend(
            char::decode_utf16(self.units.drain(..)).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)),
        );
    }

    fn settle_bytes(&mut self) {
        if !self.bytes.is_empty() {
            let of_font = self.font_encodings.get(&self.group.font.or(self.default_font)).copied();
            let encoding = of_font.or(self.document_encoding).unwrap_or(WINDOWS_1252);
            self.text.push_str(&encoding.decode_without_bom_handling(&self.bytes).0);
            self.bytes.clear();
        }
    }

    fn flush(&mut self, visit: &mut dyn FnMut(Token)) {
        self.settle_bytes();
        self.settle_units();
        if !self.text.is_empty() {
            visit(Token::Text(&self.text));
            self.text.clear();
        }
    }

    fn emit(&mut self, token: Token, visit: &mut dyn FnMut(Token)) {
        self.to_skip = 0;
        self.flush(visit);
        visit(token);
    }
}

/// The character that a control word stands for.
fn character(name: &str) -> Option<char> {
    Some(match name {
        "tab" => '\t',
        "line" => '\n',
        "emdash" => '—',
        "endash" => '–',
        "emspace" | "enspace" | "qmspace" => ' ',
        "bullet" => '•',
        "lquote" => '‘',
        "rquote" => '’',
        "ldblquote" => '“',
        "rdblquote" => '”',
        "zwj" => '\u{200d}',
        "zwnj" => '\u{200c}',
        _ => return None,
    })
}

/// The code page of a font's `\fcharset`; 0 leaves it to the document.
fn code_page_of_charset(charset: i32) -> i32 {
    match charset {
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => 0,
    }
}
