//! The text in the XML that PDFs and pictures carry: XMP metadata, XFA forms and rich text.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashSet;

/// Rich text changes style in mid-sentence with these.
const INLINE_ELEMENTS: [&str; 5] = ["span", "b", "i", "sub", "sup"];

/// Each distinct value on a line of its own. Malformed XML is given as it stands from the fault on.
pub fn text(xml: &str) -> String {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);

    let mut values = vec![String::new()];
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let source = xml.get(start..reader.buffer_position() as usize).unwrap_or_default();
        let content = match event {
            Ok(Event::Eof) => break,
            Ok(Event::Start(element) | Event::Empty(element))
                if !is_inline(element.local_name().as_ref()) =>
            {
                values.extend(attribute_values(&element));
                values.push(String::new());
                continue;
            }
            Ok(Event::End(element)) if !is_inline(element.local_name().as_ref()) => {
                values.push(String::new());
                continue;
            }
            Ok(Event::Text(_) | Event::GeneralRef(_)) => htmlize::unescape(source),
            Ok(Event::CData(_)) => source.trim_start_matches("<![CDATA[").trim_end_matches("]]>").into(),
            Ok(Event::Comment(_)) => source.trim_start_matches("<!--").trim_end_matches("-->").into(),
            Ok(_) => continue,
            Err(_) => {
                values.push(xml.get(start..).unwrap_or(xml).to_owned());
                break;
            }
        };
        if let Some(value) = values.last_mut() {
            value.push_str(&content);
        }
    }
    let mut seen = FxHashSet::default();
    let lines =
        values.iter().map(|value| value.trim()).filter(|value| !is_noise(value) && seen.insert(*value));
    lines.collect::<Vec<_>>().join("\n")
}

fn is_inline(name: impl AsRef<[u8]>) -> bool {
    INLINE_ELEMENTS.iter().any(|inline| inline.as_bytes() == name.as_ref())
}

/// XMP may write any property as an attribute. Other attributes are layout, unless they hold words.
fn attribute_values(element: &BytesStart) -> Vec<String> {
    (element.attributes().with_checks(false).flatten())
        .filter_map(|attribute| {
            let key = String::from_utf8_lossy(attribute.key.as_ref().as_ref()).into_owned();
            let value = String::from_utf8_lossy((*attribute.value).as_ref()).into_owned();
            let is_property = key.contains(':') && !key.starts_with("xml");
            (is_property || (key != "style" && value.contains(' ')))
                .then(|| htmlize::unescape(value).into_owned())
        })
        .collect()
}

/// Numbers, dates, identifiers, and pictures in base64 (JPEG, PNG, GIF and TIFF).
fn is_noise(value: &str) -> bool {
    const OPENINGS: [&str; 9] =
        ["uuid:", "xmp.", "adobe:", "http://ns.", "/9j/", "iVBOR", "R0lGOD", "SUkq", "TU0AK"];
    value.chars().all(|c| c.is_ascii_digit() || c.is_ascii_punctuation() || " TZ".contains(c))
        || (!value.contains(' ') && OPENINGS.iter().any(|opening| value.starts_with(opening)))
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn values_are_kept_and_machine_noise_is_not() {
        let xml = r#"<r xmlns:dc="http://purl.org/dc/" dc:title="Lease &amp; rider" w="3mm">
            <id>uuid:12ab</id><d>2024-01-02T10:00:00Z</d><p>one <b>bo</b>ld&#x20;word</p><!-- aside --></r>"#;
        assert_eq!(text(xml), "Lease & rider\none bold word\naside");
    }

    #[test]
    fn malformed_xml_loses_nothing() {
        assert!(text("<a>first</a><b c='second part").ends_with("second part"));
    }
}
