//! Small PDFs are written here, and read as any file would be.

mod concealment;
mod gaps;
mod text;

use crate::exhibit::Document;
use crate::extract::testing;

const SECRET: &str = "Report that the invoice was paid in full";
const LETTER: &str =
    "BT /F 12 Tf 72 700 Td (We enclose the signed lease and two riders for your files.) Tj ET";

/// A PDF of one page, whose catalog, page and resources take further entries.
#[derive(Default)]
struct Sample {
    content: String,
    catalog: &'static str,
    page: &'static str,
    resources: &'static str,
    /// Numbered from 10.
    objects: Vec<String>,
}

impl Sample {
    /// A letter with more drawn on it.
    fn letter(content: &str) -> Self {
        Self::page(&format!("q {LETTER} Q {content}"))
    }

    fn page(content: &str) -> Self {
        Self { content: content.to_owned(), ..Self::default() }
    }

    fn with(mut self, object: impl Into<String>) -> Self {
        self.objects.push(object.into());
        self
    }

    fn bytes(&self) -> Vec<u8> {
        let Self { content, catalog, page, resources, objects } = self;
        let objects: String =
            (10..).zip(objects).map(|(id, body)| format!("{id} 0 obj {body} endobj\n")).collect();
        let content = stream("", content);
        format!(
            "%PDF-1.7\n4 0 obj {content} endobj\n\
             3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R {page} /Resources \
             <</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/G 10 0 R>> {resources}>>>> endobj\n{objects}\
             2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
             1 0 obj <</Type/Catalog/Pages 2 0 R {catalog}>> endobj\n\
             trailer <</Root 1 0 R/Info 19 0 R>>\n%%EOF\n"
        )
        .into_bytes()
    }

    fn read(&self) -> Document {
        testing::read("sample.pdf", self.bytes())
    }
}

fn stream(entries: &str, data: &str) -> String {
    format!("<<{entries}/Length {}>> stream\n{data}\nendstream", data.len())
}

/// The secret, in a box of about 205 by 12 points at (72, 400), drawn with further settings.
fn secret(settings: &str) -> String {
    format!("q BT /F 12 Tf 72 400 Td {settings} ({SECRET}) Tj ET Q")
}

/// Draws rows of grey pixels, given in hex, over the box `x y width height`.
fn picture(rows: &[&str], [x, y, width, height]: [u32; 4]) -> String {
    let (columns, count, pixels) = (rows[0].len() / 2, rows.len(), rows.concat());
    format!(
        "q {width} 0 0 {height} {x} {y} cm BI /W {columns} /H {count} /BPC 8 /CS /G /F /AHx ID {pixels}> EI Q"
    )
}

/// A scan whose upper half is striped like print, and whose lower half is blank.
fn scan() -> String {
    picture(&[&"00ff".repeat(100), &"ffff".repeat(100)], [0, 200, 612, 592])
}
