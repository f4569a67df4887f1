//! What one character stands for.

use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::invisible::is_ignorable;

#[derive(Clone, Debug)]
pub enum Glyph {
    /// Takes no room on the page.
    Invisible,
    /// An accent or a vowel sign: noise on a Latin letter, spelling in other scripts.
    Mark,
    /// A form of these ASCII characters wherever it stands.
    Plain(Box<str>),
    /// A letter of another script, and the ASCII letter that it could pass for.
    Foreign {
        lower: char,
        look_alike: Option<char>,
    },
    Symbol,
}

const PAGE: usize = 64;

/// The Unicode tables are slow to ask, so answers are kept by the page, for the two planes in common use.
static PAGES: [OnceLock<Box<[Glyph]>>; 0x20000 / PAGE] = [const { OnceLock::new() }; 0x20000 / PAGE];

pub fn glyph(c: char) -> &'static Glyph {
    let (page, place) = (c as usize / PAGE, c as usize % PAGE);
    let fill = || {
        let codes = page * PAGE..(page + 1) * PAGE;
        codes.map(|code| char::from_u32(code as u32).map_or(Glyph::Symbol, classify)).collect()
    };
    match c {
        // Ideographs and Hangul syllables: many pages, and nothing to learn from them.
        '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' => &Glyph::Symbol,
        ..'\u{20000}' => &PAGES[page].get_or_init(fill)[place],
        _ if is_ignorable(c) => &Glyph::Invisible,
        _ => &Glyph::Symbol,
    }
}

fn classify(c: char) -> Glyph {
    if is_ignorable(c) {
        Glyph::Invisible
    } else if is_combining_mark(c) {
        Glyph::Mark
    } else if let Some(plain) = plain_form(c) {
        Glyph::Plain(plain.into())
    } else if c.is_alphabetic() {
        Glyph::Foreign { lower: c.to_lowercase().next().unwrap_or(c), look_alike: look_alike(c) }
    } else {
        Glyph::Symbol
    }
}

fn plain_form(c: char) -> Option<String> {
    let plain = match c {
        '\u{85}' | '\u{2028}' | '\u{2029}' => "\n",
        // Blank on the page, though Unicode calls them letters and symbols.
        '\u{2800}' | '\u{3164}' | '\u{ffa0}' => " ",
        '‘' | '’' | '‚' | '‛' | '′' | '´' | 'ʼ' => "'",
        '“' | '”' | '„' | '‟' | '«' | '»' | '″' => "\"",
        '‐'..='–' | '−' => "-",
        '—' | '―' => "--",
        '▁' => "_",
        'ß' | 'ẞ' => "ss",
        'æ' | 'Æ' => "ae",
        'œ' | 'Œ' => "oe",
        _ if c.is_whitespace() => " ",
        _ => {
            let bare: String = c.nfkd().filter(|&part| !is_combining_mark(part)).collect();
            let is_plain = bare.is_ascii() && !bare.is_empty();
            return if is_plain { Some(bare) } else { latin_variant(c).map(String::from) };
        }
    };
    Some(plain.into())
}

/// Latin letters that Unicode does not decompose: stroked, small-capital and enclosed ones.
fn latin_variant(c: char) -> Option<char> {
    const ENCLOSED_ALPHABETS: [char; 3] = ['🅐', '🅰', '🇦'];
    let enclosed =
        ENCLOSED_ALPHABETS.iter().find_map(|&a| ('a'..='z').nth((c as usize).checked_sub(a as usize)?));
    enclosed
        .or_else(|| translate(c, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnopqrstuvwyz"))
        .or_else(|| translate(c, "øØłŁđĐħĦıŧɑɡ", "oOlLdDhHitag"))
}

fn look_alike(c: char) -> Option<char> {
    let base = c.nfkd().next()?;
    // Good enough to fool a reader, though not in Unicode's list of confusable characters.
    translate(base, "вкмнптєεηκτχωμ", "bkmhnteenktxwu").or_else(|| {
        match unicode_security::skeleton(base.encode_utf8(&mut [0; 4])).collect::<String>().as_bytes() {
            // That list files `I` under `l`, and `m` under `rn`.
            b"l" if base.is_uppercase() => Some('I'),
            b"rn" => Some('m'),
            &[letter] if letter.is_ascii_alphabetic() => Some(letter.into()),
            _ => None,
        }
    })
}

fn translate(c: char, from: &str, to: &str) -> Option<char> {
    from.chars().zip(to.chars()).find_map(|(from, to)| (from == c).then_some(to))
}
