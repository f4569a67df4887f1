//! The generated manual matches the program. `UPDATE_MAN=1 cargo test` rewrites the pages.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use docketscan::cli::Cli;

use crate::support::*;

fn pages_in(folder: &Path) -> Vec<(std::ffi::OsString, String)> {
    let page = |entry: fs::DirEntry| (entry.file_name(), fs::read_to_string(entry.path()).unwrap());
    let mut pages: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(page).collect();
    pages.sort();
    pages
}

#[test]
fn the_man_pages_are_fresh() {
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("man");
    if std::env::var_os("UPDATE_MAN").is_some() {
        clap_mangen::generate_to(Cli::command(), &committed).unwrap();
    }
    let fresh = tempfile::tempdir().unwrap();
    clap_mangen::generate_to(Cli::command(), fresh.path()).unwrap();
    assert!(pages_in(fresh.path()) == pages_in(&committed), "man/ is stale: run UPDATE_MAN=1 cargo test");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            Matter::new().run(&format!("completions {shell}")).stdout.contains("allow-unchecked"),
            "{shell}"
        );
    }
}
