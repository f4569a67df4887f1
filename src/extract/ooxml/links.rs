//! The relationships by which one part names others.

use std::io::{Read, Seek};

use rustc_hash::FxHashMap;

use crate::exhibit::Document;
use crate::extract::office::package::Package;
use crate::extract::office::tree::Node;

pub struct Links {
    /// The last word of each link's type with the part it leads to, in the file's order.
    targets: Vec<(String, String)>,
    by_id: FxHashMap<String, usize>,
}

impl Links {
    /// The links of `part` to other parts; the package's own for an empty name.
    pub fn of(part: &str, package: &mut Package<impl Read + Seek>, document: &mut Document) -> Self {
        let (folder, file) = part.rsplit_once('/').unwrap_or(("", part));
        let name = resolve(folder, &format!("_rels/{file}.rels"));
        let tree = package.optional_xml(Some(&name), document);
        if !part.is_empty() {
            package.sweep(&name, &tree, document);
        }
        let mut links = Self { targets: Vec::new(), by_id: FxHashMap::default() };
        for link in tree.root().children().filter(|link| link.attr("TargetMode") != Some("External")) {
            let [id, kind, target] = ["Id", "Type", "Target"].map(|name| link.attr(name).unwrap_or_default());
            links.by_id.insert(id.to_owned(), links.targets.len());
            links.targets.push((kind.rsplit('/').next().unwrap_or(kind).to_owned(), resolve(folder, target)));
        }
        links
    }

    pub fn all(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.targets.iter().filter(move |(other, _)| other == kind).map(|(_, part)| part.as_str())
    }

    pub fn first(&self, kind: &str) -> Option<&str> {
        self.all(kind).next()
    }

    /// The part that `element` names in its `r:id` or `r:embed`.
    pub fn target(&self, element: Node) -> Option<&str> {
        let (_, id) =
            element.attributes().find(|(name, _)| name.ends_with(":id") || name.ends_with(":embed"))?;
        Some(&self.targets[*self.by_id.get(id)?].1)
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in folder.split('/').chain(target.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
