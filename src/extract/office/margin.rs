//! The printed headers and footers of a sheet.

use super::paint::hex_colour;
use super::paragraph::Paragraph;
use crate::exhibit::{Appearance, Colour, Document, Field, Place};

/// Writes a printed header or footer without its codes, such as `&L`, `&12` and `&"Arial,Bold"`.
pub fn write_margin_text(code: &str, field: Field, place: Place, document: &mut Document) {
    let (mut paragraph, mut appearance) = (Paragraph::default(), Appearance::default());
    let mut chars = code.chars().peekable();
    if !code.is_empty() {
        document.field(field).enter(place);
    }
    while let Some(c) = chars.next() {
        match (c == '&').then(|| chars.next()).flatten() {
            None | Some('&') => paragraph.push(c.encode_utf8(&mut [0; 4]), &appearance),
            Some('"') => _ = chars.find(|&c| c == '"'),
            Some('K') => {
                let colour: String = chars.by_ref().take("RRGGBB".len()).collect();
                // A colour may also be the theme's number and a tint; the first is the paper's.
                appearance.colour =
                    if colour == "00+000" { Some(Colour::WHITE) } else { hex_colour(&colour) };
            }
            Some('L' | 'C' | 'R') => {
                paragraph.write(field, document);
                appearance = Appearance::default();
            }
            Some(first @ '0'..='9') => {
                let digits = std::iter::from_fn(|| chars.next_if(char::is_ascii_digit));
                appearance.size_pt = String::from_iter([first].into_iter().chain(digits)).parse().ok();
            }
            Some(_) => {}
        }
    }
    paragraph.write(field, document);
}
