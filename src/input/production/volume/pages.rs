//! Gives documents their page images from an OPT, whose rows are `key,volume,path,Y,folder,box,pages`.

use std::collections::HashSet;

use anyhow::Result;

use super::{LoadFile, Volume, in_row};
use crate::exhibit::{Gap, GapReason};
use crate::input::production::Role;
use crate::input::production::listing::fold;
use crate::input::production::rows::Row;

/// The OPT rows of one document.
struct Pages {
    document: usize,
    row: usize,
    promised: usize,
    listed: usize,
    not_found: Vec<Gap>,
}

impl Volume {
    pub(super) fn add_pages(
        &mut self,
        rows: impl Iterator<Item = std::io::Result<Row>>,
        file: &mut LoadFile,
    ) -> Result<()> {
        let mut pages: Option<Pages> = None;
        let (mut wordings, mut faults) = (HashSet::new(), Vec::new());
        for row in rows {
            let Row { number, cells, fault } = row?;
            // The rows differ in little but their digits, so each wording is scanned once.
            let is_new = |cell: &&String| wordings.insert(cell.replace(|c: char| c.is_ascii_digit(), ""));
            file.remainder.extend(cells.iter().filter(is_new).cloned());
            let cell = |column: usize| cells.get(column).map_or("", |cell| cell.trim());
            let (key, path) = (cell(0), cell(2));
            let lacks_path = Gap::corrupt("names no image; an OPT row is key,volume,path,Y,folder,box,pages");
            if let Some(fault) = fault.or(path.is_empty().then_some(lacks_path)) {
                faults.push(in_row(number, &fault));
                continue;
            }
            let with_fields =
                self.by_id.get(&*fold(key)).copied().filter(|&at| self.documents[at].has_fields);
            let goes_on = |pages: &mut Pages| {
                !cell(3).eq_ignore_ascii_case("y") && with_fields.is_none_or(|at| at == pages.document)
            };
            let mut current = match pages.take_if(goes_on) {
                Some(current) => current,
                None => {
                    self.close(pages.take());
                    let document = with_fields.unwrap_or(self.documents.len());
                    if with_fields.is_none() {
                        let draft = self.draft(file, number, Some(key).filter(|key| !key.is_empty()));
                        self.push(draft, &[])?;
                    }
                    let promised = cell(6).parse().unwrap_or(0);
                    Pages { document, row: number, promised, listed: 0, not_found: Vec::new() }
                }
            };
            current.listed += 1;
            match self.store.listing.resolve(path, &file.home) {
                Ok(found) => {
                    let claimed = self.claim(found, Role::Page);
                    self.documents[current.document].document.files.extend(claimed);
                }
                Err(gap) => {
                    let detail = format!("OPT row {number}: the page image {}", gap.detail);
                    current.not_found.push(Gap::new(gap.reason, detail));
                }
            }
            pages = Some(current);
        }
        self.close(pages);
        file.gaps = one_for_each_reason(faults);
        Ok(())
    }

    fn close(&mut self, pages: Option<Pages>) {
        let Some(Pages { document, row, promised, listed, not_found }) = pages else { return };
        let gaps = &mut self.documents[document].document.gaps;
        gaps.extend(one_for_each_reason(not_found));
        // A single file can hold all the pages.
        if (2..promised).contains(&listed) {
            let detail =
                format!("OPT row {row} promises {promised} pages and {listed} are listed; ask for the rest");
            gaps.push(Gap::new(GapReason::Missing, detail));
        }
    }
}

/// A lost folder of images should not be thousands of gaps.
fn one_for_each_reason(mut gaps: Vec<Gap>) -> Vec<Gap> {
    gaps.sort_by_key(|gap| gap.reason);
    let first = |alike: &[Gap]| match alike.len() - 1 {
        0 => alike[0].clone(),
        more => Gap::new(alike[0].reason, format!("{} (and {more} more rows)", alike[0].detail)),
    };
    gaps.chunk_by(|a, b| a.reason == b.reason).map(first).collect()
}
