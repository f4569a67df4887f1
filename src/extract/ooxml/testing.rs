//! Builds OOXML packages for the tests.

use crate::extract::office::testing::{PROSE, zip};

pub const THEME: &str = r#"<a:theme><a:themeElements><a:clrScheme>
    <a:dk1><a:sysClr val="windowText"/></a:dk1><a:lt1><a:sysClr val="window"/></a:lt1>
    <a:accent1><a:srgbClr val="1F3864"/></a:accent1></a:clrScheme></a:themeElements></a:theme>"#;

/// A part: the kind of link that leads to it, the part that has this link, its name and its XML.
/// `PROSE` in the XML stands for the usual sentence, and a link's id is the part's name.
pub type Part<'a> = (&'a str, &'a str, &'a str, &'a str);

pub fn package(parts: &[Part], files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut entries: Vec<(String, Vec<u8>)> =
        files.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect();
    for (_, _, name, xml) in parts.iter().filter(|(.., xml)| !xml.is_empty()) {
        let link = |(kind, _, target, _): &Part| {
            format!(r#"<Relationship Id="{target}" Type="x/{kind}" Target="/{target}"/>"#)
        };
        let links: String = parts.iter().filter(|(_, from, ..)| from == name).map(link).collect();
        let (folder, file) = name.rsplit_once('/').unwrap();
        entries.push((
            format!("{folder}/_rels/{file}.rels"),
            format!("<Relationships>{links}</Relationships>").into(),
        ));
        entries.push((name.to_string(), xml.replace("PROSE", PROSE).into()));
    }
    zip(&entries.iter().map(|(name, bytes)| (name.as_str(), bytes)).collect::<Vec<_>>())
}

pub fn solid(colour: &str) -> String {
    format!(r#"<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>"#)
}
