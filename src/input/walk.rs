//! Lists a folder in a fixed order, following no link.

use std::path::Path;

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet};
use walkdir::WalkDir;

use super::{Input, Origin, path_text};
use crate::exhibit::Gap;

/// The user's `--exclude` patterns.
pub struct Excludes(GlobSet);

impl Excludes {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let mut set = GlobSet::builder();
        for pattern in patterns {
            // Productions are careless of letter case, and so is Windows.
            let glob = GlobBuilder::new(pattern.trim_start_matches("./").trim_end_matches('/'))
                .case_insensitive(true)
                .build()
                .with_context(|| {
                    format!("cannot use --exclude {pattern}; write a pattern such as '*.tif'")
                })?;
            set.add(glob);
        }
        Ok(Self(set.build()?))
    }

    /// Whether a pattern fits the whole path, the part below `root`, or the last name.
    pub fn matches(&self, root: &Path, path: &Path) -> bool {
        !self.0.is_empty()
            && [Some(path), path.strip_prefix(root).ok(), path.file_name().map(Path::new)]
                .into_iter()
                .flatten()
                .any(|candidate| self.0.is_match(candidate))
    }
}

/// Everything below `root` that is not a folder, and each folder that cannot be listed.
pub fn walk(root: &Path, excludes: &Excludes) -> impl Iterator<Item = Input> {
    let input = move |path: &Path, origin| Input {
        path: path_text(path),
        name: path_text(path.strip_prefix(root).unwrap_or(path)),
        origin,
    };
    WalkDir::new(root)
        .min_depth(1)
        // Siblings share all but their last name, and comparing bytes spares parsing the paths.
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
        .into_iter()
        .filter_entry(move |entry| !excludes.matches(root, entry.path()))
        .filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_dir() => None,
            Ok(entry) => Some(input(
                entry.path(),
                origin_of(entry.path(), entry.file_type().is_file(), entry.path_is_symlink()),
            )),
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                let gap = Gap::unreadable(format!("cannot list this folder: {cause}; check its permissions"));
                Some(input(error.path().unwrap_or(root), Origin::Refused(gap)))
            }
        })
}

pub fn origin_of(path: &Path, is_file: bool, is_link: bool) -> Origin {
    if is_file {
        Origin::File(path.to_owned())
    } else if is_link {
        Origin::Refused(Gap::unreadable(
            "a link, which is not followed; if you trust it, scan its target by name",
        ))
    } else {
        Origin::Refused(Gap::unsupported(
            "a pipe, socket or device; save its content as a file and scan that",
        ))
    }
}
