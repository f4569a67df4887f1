//! The files of a production. A load file's paths are looked up here and never reach the file system.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::exhibit::{Gap, GapReason};
use crate::input::walk::{Excludes, walk};
use crate::input::{Input, Origin, path_text};

/// Longer than any path that a file system takes.
const PATH_BYTES: usize = 4096;
/// How much of a path a gap quotes.
const QUOTED_CHARS: usize = 200;
/// How deep a missing file's folders are searched for a link.
const LINK_DEPTH: usize = 16;

/// Whether a cell that could also hold text holds a path.
pub fn is_path(cell: &str) -> bool {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let rooted = r"(\.\.?|[a-z]:|\\)[\\/].*|/[\w.]\S*";
        let relative = r"\S+\\\S+|[^\s:]+\.txt|[\w .-]*[\\/][^:]*\.txt";
        Regex::new(&format!("(?i)^({rooted}|{relative})$")).expect("the pattern is fixed")
    });
    cell.len() <= PATH_BYTES && !cell.contains(['\n', '®']) && PATH.is_match(cell)
}

/// A file's place in its [`Listing`].
pub type FileNumber = u32;

/// A volume can have a million page images, so each costs little more than its name.
#[derive(Debug)]
struct Listed {
    /// The path below the root.
    name: Box<str>,
    /// Only where the name does not lead to an ordinary file.
    origin: Option<Box<Origin>>,
    is_excluded: bool,
}

#[derive(Debug)]
pub struct Listing {
    root: PathBuf,
    resolved_root: PathBuf,
    files: Vec<Listed>,
    /// The hash of each folded name, sorted.
    by_name: Vec<(u64, FileNumber)>,
    /// Folded.
    folders: HashSet<String>,
}

impl Listing {
    pub fn new(root: &Path, excludes: &Excludes) -> Result<Self> {
        let listed = |Input { name, origin, .. }| {
            let path = root.join(&name);
            let mut steps = path.ancestors().take(name.split('/').count());
            let is_excluded = steps.any(|step| excludes.matches(root, step));
            let is_ordinary = matches!(&origin, Origin::File(file) if file.as_os_str() == path);
            Listed { name: name.into(), origin: (!is_ordinary).then(|| Box::new(origin)), is_excluded }
        };
        let files: Vec<Listed> = walk(root, &Excludes::new(&[])?).map(listed).collect();
        let (mut by_name, mut folders) = (Vec::with_capacity(files.len()), HashSet::new());
        for (file, number) in files.iter().zip(0..) {
            let name = fold(&file.name);
            by_name.push((hash(&name), number));
            folders.extend(name.rsplit_once('/').map(|(folder, _)| folder.to_owned()));
        }
        by_name.sort_unstable();
        Ok(Self { root: root.to_owned(), resolved_root: root.canonicalize()?, files, by_name, folders })
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    pub fn name(&self, file: FileNumber) -> &str {
        &self.files[file as usize].name
    }

    pub fn is_excluded(&self, file: FileNumber) -> bool {
        self.files[file as usize].is_excluded
    }

    pub fn input(&self, file: FileNumber) -> Input {
        let Listed { name, origin, .. } = &self.files[file as usize];
        let path = self.root.join(&**name);
        let text = path_text(&path);
        Input {
            path: text,
            name: name.to_string(),
            origin: origin.as_deref().cloned().unwrap_or(Origin::File(path)),
        }
    }

    /// The name that `path` has below the root, if it lies there.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        Some(path_text(path.canonicalize().ok()?.strip_prefix(&self.resolved_root).ok()?))
    }

    /// The file called `name`, or else all that differ from it in letter case only.
    pub fn find(&self, name: &str) -> Vec<FileNumber> {
        let folded = fold(name);
        let wanted = hash(&folded);
        let from = self.by_name.partition_point(|(hash, _)| *hash < wanted);
        let alike =
            self.by_name[from..].iter().take_while(|(hash, _)| *hash == wanted).map(|(_, file)| *file);
        match alike.clone().find(|&file| self.name(file) == name) {
            Some(exact) => vec![exact],
            None => alike.filter(|&file| fold(self.name(file)) == folded).collect(),
        }
    }

    /// The files that `path` means in a load file that lies in the folder `home` below the root.
    pub fn resolve(&self, path: &str, home: &str) -> Result<Vec<FileNumber>, Gap> {
        let readings = self.readings(path, home);
        if let Some(files) = readings.iter().map(|name| self.find(name)).find(|files| !files.is_empty()) {
            return Ok(files);
        }
        let path = format!("{path:.QUOTED_CHARS$}");
        let folders = readings.iter().flat_map(|name| {
            name.match_indices('/').take(LINK_DEPTH).flat_map(|(end, _)| self.find(&name[..end]))
        });
        for folder in folders {
            if let Some(Origin::Refused(gap)) = self.files[folder as usize].origin.as_deref() {
                return Err(Gap::new(
                    gap.reason,
                    format!("{path} leads through {}: {}", self.name(folder), gap.detail),
                ));
            }
        }
        Err(if readings.is_empty() || path.starts_with(['\\', '/']) || normalise(&path).is_none() {
            Gap::unreadable(format!("{path} leaves the production, so it was refused and not opened"))
        } else {
            Gap::new(
                GapReason::Missing,
                format!("{path} is not in the production; ask for it, or check --load-root"),
            )
        })
    }

    /// Whether a cell in a column of unknown use names a file that is, or should be, in the production.
    pub fn seems_to_hold(&self, cell: &str, home: &str) -> bool {
        let has_known_folder = |name: &String| {
            name.rsplit_once('/').is_some_and(|(folder, file)| {
                file.contains('.') && (cell.starts_with('.') || self.folders.contains(&fold(folder)))
            })
        };
        cell.contains(['\\', '/']) && self.readings(cell, home).iter().any(has_known_folder)
    }

    /// The names that `path` can stand for: vendors start at the root, at the root's own name or at
    /// the load file. One leading backslash means the root of the disc that the volume came on.
    fn readings(&self, path: &str, home: &str) -> Vec<String> {
        let is_elsewhere = matches!(path.as_bytes(), [b'\\' | b'/', b'\\' | b'/', ..] | [_, b':', ..]);
        if is_elsewhere || path.len() > PATH_BYTES {
            return Vec::new();
        }
        let from_root = normalise(path);
        let root_name = self.resolved_root.file_name().unwrap_or_default().to_string_lossy();
        let from_above = from_root.as_deref().and_then(|name| name.split_once('/'));
        let from_above = from_above.filter(|(first, _)| fold(first) == fold(&root_name));
        let from_above = from_above.map(|(_, below)| below.to_owned());
        let from_home = normalise(&format!("{home}/{path}")).filter(|_| !home.is_empty());
        [from_root, from_above, from_home].into_iter().flatten().collect()
    }
}

/// The steps of `path` joined by `/`, or `None` if it climbs above where it starts.
fn normalise(path: &str) -> Option<String> {
    let mut steps = Vec::new();
    for step in path.split(['\\', '/']) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop()?,
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}

/// A name as Windows and macOS compare it.
pub fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}
