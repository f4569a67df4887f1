use std::process::Stdio;

use crate::support::*;

#[test]
fn nothing_to_scan_is_an_error() {
    let matter = Matter::new();
    matter.run("scan in").assert_refused(&["no exhibit"]);
    matter.run("scan in missing").assert_refused(&["missing", "does not exist"]);
    matter.run("scan --files-from list").assert_refused(&["list", "--files-from"]);
    matter.run("scan in --exclude [").assert_refused(&["--exclude"]);
}

#[test]
fn a_broken_rule_file_is_named_and_leaves_no_output() {
    let matter = Matter::new().with("a.txt", HARMLESS);
    matter.write(
        "firm.toml",
        "[[rule]]\nid = 'firm.bad'\nseverity = 'high'\npattern = '(open'\nwhy = 'Broken.'",
    );
    matter
        .run("scan in --rules firm.toml --format jsonl -o report")
        .assert_refused(&["firm.toml", "firm.bad"]);
    assert_eq!(matter.list("."), ["firm.toml", "in"]);
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let matter =
        (0..400).fold(Matter::new(), |matter, number| matter.with(&format!("{number}.txt"), HARMLESS));
    let matter = matter.with("last.txt", HOSTILE);
    for format in ["table", "json", "jsonl"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = matter.command(&format!("scan in --rules-only --format {format}"));
        let run = Run::from(command.stdout(writer).stderr(Stdio::piped()).output().unwrap());
        assert_eq!((run.code, run.stderr.as_str()), (1, ""));
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::fs;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use crate::support::*;

    #[test]
    fn links_and_pipes_are_gaps_and_the_rest_is_scanned() {
        let matter = Matter::new().with("z.txt", HARMLESS);
        matter.write("secret.txt", HOSTILE);
        symlink("../secret.txt", matter.path("in/a-outside")).unwrap();
        symlink(".", matter.path("in/b-loop")).unwrap();
        assert!(Command::new("mkfifo").arg(matter.path("in/c-pipe")).status().unwrap().success());
        assert_eq!(column(&matter.records(), "verdict"), ["unchecked", "unchecked", "unchecked", "clean"]);
        assert_eq!(matter.pipe("scan --rules-only --files-from -", "in/a-outside").code, 3);
        assert_eq!(matter.run("scan --rules-only in/a-outside").code, 1, "the user named this link");
    }

    #[test]
    fn an_unreadable_file_is_a_gap() {
        // Permissions do not stop root, but nobody can read this file from its start.
        let run = Matter::new().run("scan /proc/self/mem --rules-only --format jsonl");
        assert_eq!((run.code, run.lines()[0]["gaps"][0]["reason"].as_str()), (3, Some("unreadable")));
    }

    #[test]
    fn odd_names_stay_apart_and_stay_text() {
        let matter = Matter::new().with("a\u{1b}[2J\n\u{9b}.txt", format!("{HOSTILE} \u{1b}]0;title\u{7}"));
        for name in [b"b\xfe.txt", b"b\xff.txt"] {
            fs::write(matter.path("in").join(OsStr::from_bytes(name)), HOSTILE).unwrap();
        }
        assert_eq!(column(&matter.records(), "path")[1..], [r"in/b\xfe.txt", r"in/b\xff.txt"]);
        for arguments in ["scan in", "scan in --json", "fence in --out out --policy block"] {
            let Run { code, stdout, stderr } = matter.run(&format!("{arguments} --rules-only"));
            assert_eq!(code, 1);
            assert!(!(stdout + &stderr).contains(|c: char| c.is_control() && c != '\n'), "{arguments}");
        }
    }

    #[test]
    fn a_link_does_not_lead_output_into_the_evidence() {
        let matter = Matter::new().with("a.txt", HARMLESS);
        symlink("in", matter.path("alias")).unwrap();
        matter.run("scan in -o alias/report").assert_refused(&["is being scanned"]);
        fs::hard_link(matter.path("in/a.txt"), matter.path("report")).unwrap();
        assert_eq!(matter.run("scan in --rules-only --format jsonl -o report").code, 0);
        assert_eq!(matter.read("in/a.txt"), HARMLESS);
    }

    #[test]
    fn a_full_disk_is_an_error_and_leaves_nothing() {
        let matter = Matter::new().with("a.txt", format!("{HOSTILE}\n").repeat(50));
        let full = fs::File::create("/dev/full").unwrap();
        Run::from(matter.command("scan in --rules-only").stdout(full).output().unwrap())
            .assert_refused(&["free space"]);
        // A limit on file size fails a write midway, as a full disk does.
        for arguments in ["scan in --json -o report", "scan in --format jsonl -o report", "fence in --out ."]
        {
            let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {arguments} --rules-only");
            let mut shell = Command::new("sh");
            shell.current_dir(matter.path(".")).args(["-c", &script, env!("CARGO_BIN_EXE_docketscan")]);
            Run::from(shell.output().unwrap()).assert_refused(&["cannot write", "free space"]);
            assert_eq!(matter.list("."), ["in"], "{arguments}");
        }
    }
}
