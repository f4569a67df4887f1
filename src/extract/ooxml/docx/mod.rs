//! Word documents.

mod float;
mod story;
mod styles;
#[cfg(test)]
mod tests;

use float::Float;
use styles::Styles;

use super::Package;
use super::links::Links;
use super::theme::Theme;
use crate::exhibit::{Colour, Document, Field, Gap};
use crate::extract::Context;
use crate::extract::office::backdrop::Backdrops;
use crate::extract::office::paint::points;
use crate::extract::office::paragraph::Page;
use crate::extract::office::tree::Node;
use crate::extract::office::word::TWIP;

/// The parts that hold running text beside the body, by the kind of link that leads to them.
const STORIES: [(&str, Field); 5] = [
    ("header", Field::Header),
    ("footer", Field::Footer),
    ("footnotes", Field::Footnote),
    ("endnotes", Field::Footnote),
    ("comments", Field::Comment),
];

pub fn read(
    package: &mut Package,
    main: &str,
    document: &mut Document,
    context: &mut Context,
) -> Result<(), Gap> {
    let links = Links::of(main, package, document);
    let theme = Theme::load(&links, package, document);
    let [styles_tree, settings] = ["styles", "settings"].map(|kind| {
        let tree = package.optional_xml(links.first(kind), document);
        package.sweep(links.first(kind).unwrap_or_default(), &tree, document);
        tree
    });
    let styles = Styles::new(styles_tree.root(), &theme);
    let body = package.xml(main, document);
    let page = page(body.root(), settings.root(), &styles);
    let mut stories = Vec::new();
    for (kind, field) in STORIES {
        stories.extend(
            package.unread_xml(links.all(kind), document).into_iter().map(|(name, tree)| (name, tree, field)),
        );
    }
    let headers = stories.iter().filter(|(.., field)| *field == Field::Header);
    let floats = headers.flat_map(|(_, tree, _)| Float::all_in(tree.root()));
    let backdrops = Backdrops::of_headers(floats.flat_map(|float| float.backdrops(&theme)));
    for (number, picture) in
        (1..).zip(story::read(body.root(), Field::Body, &styles, page, backdrops.clone(), document))
    {
        package.mark_scan(links.target(picture).unwrap_or_default(), number);
    }
    context.checkpoint(document);
    for (name, tree, field) in &stories {
        story::read(tree.root(), *field, &styles, page, backdrops.clone(), document);
        package.sweep(name, tree, document);
    }
    package.sweep(main, &body, document);
    Ok(())
}

/// Reads a document that Word saved as one XML file.
pub fn read_flat(root: Node, document: &mut Document) {
    let theme = Theme::default();
    let styles = Styles::new(root.find("styles").unwrap_or(root), &theme);
    let page = page(root, root, &styles);
    let parts = [
        ("body", Field::Body),
        ("hdr", Field::Header),
        ("ftr", Field::Footer),
        ("footnotes", Field::Footnote),
        ("comments", Field::Comment),
    ];
    for (name, field) in parts {
        for part in root.find_all(name).filter(|part| !part.is_taken()) {
            story::read(part, field, &styles, page, Backdrops::default(), document);
        }
    }
}

/// The largest page of any section, and the colour of the pages.
fn page(root: Node, settings: Node, styles: &Styles) -> Page {
    let sizes = root
        .find_all("pgSz")
        .filter_map(|size| Some([points(size.attr("w")?, TWIP)?, points(size.attr("h")?, TWIP)?]));
    let size_pt = sizes.reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])]).unwrap_or(Page::default().size_pt);
    let colour = match root.child("background").filter(|_| settings.child("displayBackgroundShape").is_some())
    {
        Some(background) if background.find("fill").is_some() => None,
        background => background.and_then(|background| styles.colour(background)).or(Some(Colour::WHITE)),
    };
    Page { size_pt, colour }
}
