//! Saved scans: `--resume` and `report`.

use crate::support::*;

const SCAN: &str = "scan in --rules-only --format jsonl";

fn matter() -> Matter {
    Matter::new()
        .with("a/é.txt", HOSTILE)
        .with("a-b.txt", HARMLESS)
        .with("b.bin", BINARY)
        .with("c.tar", tar_of(&[("inside.txt", HOSTILE)]))
        .with("d.txt", SUSPICIOUS)
}

#[test]
fn a_scan_cut_anywhere_resumes_to_the_same_result() {
    let matter = matter();
    let whole = matter.run(SCAN);
    let member_line_end =
        whole.stdout.rfind("inside.txt").map(|at| at + whole.stdout[at..].find('\n').unwrap() + 1);
    for cut in [0, whole.stdout.find('é').unwrap() + 1, member_line_end.unwrap(), whole.stdout.len()] {
        matter.write("saved", &whole.stdout.as_bytes()[..cut]);
        assert_eq!(matter.run(&format!("{SCAN} --resume saved -o saved")).code, whole.code);
        assert_eq!(matter.read("saved"), whole.stdout, "cut at {cut}");
    }
}

#[test]
fn only_unchanged_whole_results_with_the_same_settings_are_reused() {
    let matter = matter();
    // A format that no reader reports shows which records came from the saved scan.
    matter.write("saved", matter.run(SCAN).stdout.replace(r#""format":"text""#, r#""format":"saved""#));
    matter.write("in/a-b.txt", HOSTILE);
    let formats = |options: &str| {
        column(&matter.run(&format!("{SCAN} --resume saved {options}")).lines(), "format").join(" ")
    };
    assert_eq!(formats(""), "saved text text saved tar saved");
    matter.write(
        "firm.toml",
        "[[rule]]\nid = 'firm.x'\nseverity = 'high'\npattern = 'bluebird'\nwhy = 'A codeword.'",
    );
    assert!(!formats("--rules firm.toml").contains("saved"));
}

#[test]
fn merged_parts_give_the_report_of_one_run() {
    let matter = matter();
    for (part, list) in [("1", "in/d.txt\nin/a-b.txt"), ("2", "in/c.tar\nin/a/é.txt\nin/b.bin")] {
        matter.pipe(&format!("scan --files-from - --rules-only --format jsonl -o {part}"), list);
    }
    for format in ["table", "json", "jsonl", "sarif"] {
        let one_run = matter.run(&format!("scan in --rules-only --format {format}"));
        assert_eq!(matter.run(&format!("report 1 2 --format {format}")), one_run);
    }
}

#[test]
fn report_says_when_parts_overlap_or_differ() {
    let matter = matter();
    matter.write("all", matter.run(SCAN).stdout);
    matter.write(
        "other",
        matter.read("all").lines().next().unwrap().replacen(r#""digest":""#, r#""digest":"0"#, 1),
    );
    let run = matter.run("report all other --json");
    assert!(run.stderr.contains("overlap in 1 exhibits") && run.stderr.contains("different settings"));
    assert_eq!(run.json()["summary"]["files"], 5);
}

#[test]
fn a_scan_saved_by_powershell_opens() {
    let matter = matter();
    let saved = matter.run(SCAN).stdout;
    let utf16 = format!("\u{feff}{}", saved.replace('\n', "\r\n"));
    matter.write("saved", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(matter.run("report saved --format jsonl").stdout, saved);
}

#[test]
fn a_damaged_scan_is_refused_with_its_cause() {
    let matter = matter();
    let saved = matter.run(SCAN).stdout;
    let without_member: String =
        saved.split_inclusive('\n').filter(|line| !line.contains(r#""member":"#)).collect();
    for (content, cause) in [
        (saved[..saved.len() - 9].to_owned(), "cut off"),
        (without_member, "members"),
        (saved.replace(r#""schema":1"#, r#""schema":99"#), "upgrade"),
        (matter.run("scan in --rules-only --json").stdout, "--format jsonl"),
        (String::new(), "no exhibit"),
    ] {
        matter.write("saved", content);
        matter.run("report saved").assert_refused(&["saved", cause]);
    }
}

#[test]
fn no_excerpts_quotes_nothing_in_any_format() {
    let matter = matter();
    for format in ["table", "json", "jsonl", "sarif"] {
        let run = matter.run(&format!("scan in --rules-only --format {format} --no-excerpts"));
        assert!(run.stdout.contains("override.ignore_previous"), "{format}");
        assert!(!run.stdout.contains("Ignore all") && !run.stdout.contains("be granted"), "{format}");
    }
}
