use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::production::{LoadFiles, is_load_file};
use super::walk::{Excludes, origin_of, walk};
use super::{Input, Origin, file_list, path_text};
use crate::exhibit::Gap;

/// The exhibits that the user asked for, in the order in which they are reported.
#[derive(Debug, Default)]
pub struct Selection {
    pub inputs: Vec<Input>,
    /// The paths of a production's files that no row names.
    pub unnamed: Vec<String>,
    /// The files and folders that were named.
    roots: Vec<PathBuf>,
}

impl Selection {
    /// The productions of `load_files`, then files, folders and `-` from `paths`, then those that
    /// the list `files_from` names.
    pub fn gather(
        paths: &[PathBuf],
        files_from: Option<&Path>,
        load_files: &LoadFiles,
        exclude: &[String],
    ) -> Result<Self> {
        let excludes = Excludes::new(exclude)?;
        let mut selection = Self::default();
        for path in paths {
            if path == Path::new("-") {
                ensure!(
                    files_from != Some(path),
                    "standard input cannot be both an exhibit and the file list"
                );
                selection.inputs.push(Input {
                    path: "-".into(),
                    name: String::new(),
                    origin: Origin::StandardInput,
                });
            } else {
                let name = path.file_name().map_or(path.as_path(), Path::new);
                selection.add(path, name, fs::metadata(path), &excludes)?;
            }
        }
        for path in files_from.map(file_list::read).transpose()?.unwrap_or_default() {
            // A list is usually made from the folder by a program, so a link in it is not the user's choice.
            selection.add(&path, &path, fs::symlink_metadata(&path), &excludes)?;
        }
        if selection.roots.len() > 1 || paths.len() > 1 {
            let mut seen = HashSet::new();
            selection.inputs.retain(|input| seen.insert(input.path.clone()));
        }
        selection.put_first(load_files, &excludes)?;
        ensure!(
            !selection.inputs.is_empty(),
            "found no exhibit to scan; check the paths and any --exclude patterns"
        );
        Ok(selection)
    }

    /// A production covers its whole folder, so files from there that were also named are dropped.
    fn put_first(&mut self, load_files: &LoadFiles, excludes: &Excludes) -> Result<()> {
        let mut inputs = Vec::new();
        for production in load_files.read(excludes)? {
            let root = production.root.canonicalize()?;
            let is_covered = |path: &Path| path.canonicalize().is_ok_and(|path| path.starts_with(&root));
            self.inputs.retain(|input| !matches!(&input.origin, Origin::File(path) if is_covered(path)));
            self.unnamed.extend(production.unnamed.iter().map(|input| input.path.clone()));
            self.roots.push(production.root);
            inputs.extend(production.documents.into_iter().chain(production.unnamed));
        }
        self.roots.extend_from_slice(&load_files.files);
        self.inputs.splice(..0, inputs);
        Ok(())
    }

    /// The first load file that is about to be scanned as if it were any other file.
    pub fn unused_load_file(&self) -> Option<&Input> {
        self.inputs.iter().find(|input| matches!(&input.origin, Origin::File(path) if is_load_file(path)))
    }

    fn add(
        &mut self,
        path: &Path,
        name: &Path,
        metadata: io::Result<Metadata>,
        excludes: &Excludes,
    ) -> Result<()> {
        self.roots.push(path.to_owned());
        let origin = match metadata {
            Ok(metadata) if metadata.is_dir() => {
                self.inputs.extend(walk(path, excludes));
                return Ok(());
            }
            Ok(metadata) => origin_of(path, metadata.is_file(), metadata.is_symlink()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                bail!("{:?} does not exist; check the path", path_text(path))
            }
            Err(error) => {
                Origin::Refused(Gap::unreadable(format!("{error}; check the path and its permissions")))
            }
        };
        if !excludes.matches(Path::new(""), path) {
            self.inputs.push(Input { path: path_text(path), name: path_text(name), origin });
        }
        Ok(())
    }

    /// The files and folders that nothing may be written to or inside.
    pub fn evidence(&self) -> impl Iterator<Item = &Path> {
        self.roots.iter().map(PathBuf::as_path)
    }
}

/// Fails when writing to `target` would change or add to `evidence`.
pub fn refuse_as_output<'a>(target: &Path, evidence: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let resolved = resolve(target)?;
    match evidence.into_iter().find(|root| root.canonicalize().is_ok_and(|root| resolved.starts_with(root))) {
        Some(root) => bail!(
            "will not write to {}: {:?} is being scanned, and evidence is never changed; choose a place outside it",
            path_text(target),
            path_text(root)
        ),
        None => Ok(()),
    }
}

/// Where a path that may not exist yet would land, with links and `..` resolved.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for step in std::path::absolute(path)?.components() {
        if step == std::path::Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(step);
            if resolved.has_root() {
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
        }
    }
    Ok(resolved)
}
