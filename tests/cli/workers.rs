//! What happens when a process dies: a worker, or the scan itself.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use docketscan::exhibit::{Field, GapReason};
use docketscan::extract::{Extractor, Opened, WorkerCommand};
use docketscan::input::Input;

use crate::support::*;

fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let done = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        is_done()
    });
    assert!(done, "gave up waiting until {what}");
}

#[test]
fn a_member_that_kills_its_worker_costs_only_itself() {
    let matter = Matter::new();
    // The first worker's output breaks off inside the long second member.
    let script =
        r#"if mkdir "$1"; then exec head -c 5000 < <("$0" __worker <&0); else exec "$0" __worker; fi"#;
    let arguments =
        vec!["-c".into(), script.into(), env!("CARGO_BIN_EXE_docketscan").into(), matter.path("died").into()];
    let extractor = Extractor::default().with_workers(WorkerCommand { program: "bash".into(), arguments });
    let archive = tar_of(&[("a.txt", "first"), ("b.txt", &HARMLESS.repeat(1000)), ("c.txt", "third")]);

    let mut members = Vec::new();
    let file =
        extractor.read(Opened::new(&Input::from_bytes("a.tar", archive)), &mut |member| members.push(member));
    let texts: Vec<_> = members.iter().map(|member| member.text_of(Field::Body)).collect();
    assert_eq!(texts, ["first", "", "third"]);
    assert_eq!(
        (members[1].member.as_deref(), members[1].gaps()[0].reason),
        (Some("b.txt"), GapReason::Corrupt)
    );
    assert_eq!((file.format.as_str(), file.gaps()), ("tar", &[][..]));
}

#[test]
fn a_file_that_runs_out_of_time_is_not_tried_again() {
    // Every worker stops inside the long first member, with the exit code for that.
    let script = r#"head -c 5000 < <("$0" __worker <&0); exit 72"#;
    let arguments = vec!["-c".into(), script.into(), env!("CARGO_BIN_EXE_docketscan").into()];
    let extractor = Extractor::default().with_workers(WorkerCommand { program: "bash".into(), arguments });
    let archive = tar_of(&[("a.txt", &HARMLESS.repeat(1000)), ("b.txt", "second")]);

    let mut gaps = Vec::new();
    let file = extractor.read(Opened::new(&Input::from_bytes("a.tar", archive)), &mut |member| {
        gaps.push(member.gaps()[0].reason)
    });
    assert_eq!((gaps, file.gaps()[0].reason), (vec![GapReason::Timeout], GapReason::Timeout));
}

#[test]
fn ctrl_c_leaves_no_file_and_no_worker() {
    let matter = Matter::new().with("a.tar", tar_of(&[("a.txt", HARMLESS)]));
    // The scan starts a worker for the archive, then waits for standard input.
    let mut command = matter.command("scan in - --rules-only --no-ocr --jobs 1 --json -o report");
    let mut scan = command.stdin(Stdio::piped()).spawn().unwrap();
    let _open_input = scan.stdin.take();
    let mut worker = None;
    wait_until("a worker runs", || {
        let is_child = |process: &PathBuf| {
            fs::read_to_string(process.join("status"))
                .is_ok_and(|status| status.contains(&format!("PPid:\t{}\n", scan.id())))
        };
        worker = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).find(is_child);
        worker.is_some()
    });
    assert_eq!(matter.list(".").len(), 2, "the report has a temporary name");

    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", scan.id())]).status().unwrap().success());
    assert_eq!((scan.wait().unwrap().code(), matter.list(".")), (Some(130), vec!["in".into()]));
    wait_until("the worker has gone", || {
        fs::read(worker.as_ref().unwrap().join("cmdline")).unwrap_or_default().is_empty()
    });
}
