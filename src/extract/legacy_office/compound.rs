//! A compound file, which accounts for every stream in it.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use cfb::CompoundFile;
use rustc_hash::FxHashSet;

use super::{art, macros, properties};
use crate::exhibit::limits::ENTRY_RATIO;
use crate::exhibit::{Document, Field, Gap};
use crate::extract::office::pictures::{self, Picture};
use crate::extract::office::remains::Remains;
use crate::extract::ole_object::storage_as_file;
use crate::extract::{Context, Format};

pub struct Compound<'a> {
    file: CompoundFile<Cursor<&'a [u8]>>,
    /// The [`key`] of each stream that has been read.
    read: FxHashSet<String>,
    /// Streams can share sectors, and so add up to far more than the file.
    bytes_left: u64,
    pictures: Vec<Picture<Vec<u8>>>,
    pub remains: Remains,
}

impl<'a> Compound<'a> {
    /// Opens the file, or else writes the prose that stands in its bytes.
    pub fn open(bytes: &'a [u8], document: &mut Document) -> Result<Self, Gap> {
        let mut remains = Remains::default();
        let file = CompoundFile::open(Cursor::new(bytes)).map_err(|error| {
            remains.sweep_binary(bytes, "damaged file", document);
            Gap::corrupt(format!("the compound file is damaged or cut off: {error}"))
        })?;
        let bytes_left = bytes.len() as u64 * ENTRY_RATIO;
        Ok(Self { file, read: FxHashSet::default(), bytes_left, pictures: Vec::new(), remains })
    }

    pub fn has(&self, name: &str) -> bool {
        self.file.exists(name)
    }

    /// The names of the streams and storages at the top.
    pub fn names(&self) -> Vec<String> {
        self.file.read_root_storage().map(|entry| entry.name().to_owned()).collect()
    }

    /// A stream as far as it can be read; empty when there is none.
    pub fn stream(&mut self, path: impl AsRef<Path>, document: &mut Document) -> Vec<u8> {
        let mut bytes = Vec::new();
        let name = display(path.as_ref());
        self.read.insert(key(path.as_ref()));
        let Ok(stream) = self.file.open_stream(path) else { return bytes };
        if let Err(error) = stream.take(self.bytes_left).read_to_end(&mut bytes) {
            document.add_gap(Gap::corrupt(format!("the stream {name} is cut off: {error}")));
        }
        self.bytes_left -= bytes.len() as u64;
        if self.bytes_left == 0 {
            document.add_gap(Gap::limit(format!("its streams add up to {ENTRY_RATIO} times its size")));
        }
        bytes
    }

    /// A stream that a walk has found. A damaged directory can list one that no look-up reaches.
    fn listed_stream(&mut self, path: &Path, document: &mut Document) -> Vec<u8> {
        if !self.file.is_stream(path) {
            document.add_gap(Gap::corrupt("its directory of streams is damaged"));
        }
        self.stream(path, document)
    }

    /// Takes the pictures out of `bytes`, and writes the prose in what is left.
    pub fn sweep(&mut self, bytes: &[u8], label: &str, document: &mut Document) {
        let mut done = 0;
        for range in art::pictures(bytes) {
            self.remains.sweep_binary(&bytes[done..range.start], label, document);
            done = range.end;
            let file = &bytes[range];
            self.pictures.push(Picture::new(file.to_vec(), file, None));
        }
        self.remains.sweep_binary(&bytes[done..], label, document);
    }

    /// Reads all that is still unread: properties, macros, embedded objects and unknown streams.
    pub fn finish(mut self, document: &mut Document, context: &mut Context) -> Result<(), Gap> {
        let entries: Vec<_> = self.file.walk().collect();
        let mut object: Option<PathBuf> = None;
        for entry in entries {
            let (path, name) = (entry.path(), display(entry.path()));
            if object.as_ref().is_some_and(|object| path.starts_with(object))
                || self.read.contains(&key(path))
            {
                continue;
            }
            if entry.is_stream() {
                let bytes = self.listed_stream(path, document);
                if Format::by_signature(&bytes).is_some_and(|format| !format.is_picture()) {
                    context.member(&name, bytes)?;
                } else if entry.name().starts_with('\u{5}') {
                    properties::read(&bytes, &mut self.remains, document);
                } else if let Some(source) = macros::source(&bytes, document) {
                    self.remains.write(Field::Markup, &name, &source, document);
                } else {
                    self.sweep(&bytes, &name, document);
                }
            } else if is_embedded_object(&name) {
                let file =
                    self.extract(path, document).map_err(|error| Gap::corrupt(format!("{name}: {error}")))?;
                context.checkpoint(document);
                context.member(&name, file)?;
                object = Some(path.to_owned());
            }
        }
        pictures::hand_over(self.pictures, |file| Ok(file.clone()), document, context);
        Ok(())
    }

    /// A storage as a compound file of its own.
    fn extract(&mut self, storage: &Path, document: &mut Document) -> io::Result<Vec<u8>> {
        let entries: Vec<_> = self.file.walk_storage(storage)?.collect();
        storage_as_file(&entries, |path| Ok(self.listed_stream(path, document)))
    }
}

/// Word keeps each embedded object in a storage below `ObjectPool`; Excel in one named `MBD…`.
fn is_embedded_object(storage: &str) -> bool {
    storage.starts_with("ObjectPool/") || storage.starts_with("MBD")
}

fn display(path: &Path) -> String {
    joined(path).replace(char::is_control, "")
}

/// Names are the same in any letter case, but differ by their control characters.
fn key(path: &Path) -> String {
    joined(path).to_lowercase()
}

fn joined(path: &Path) -> String {
    let steps: Vec<_> = path
        .iter()
        .map(|step| step.to_string_lossy())
        .filter(|step| !matches!(&**step, "/" | "\\"))
        .collect();
    steps.join("/")
}
