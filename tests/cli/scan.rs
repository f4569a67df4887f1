use serde_json::json;

use crate::support::*;

fn mixed() -> Matter {
    Matter::new()
        .with("a-clean.txt", HARMLESS)
        .with("b-binary.bin", BINARY)
        .with("c-odd.txt", SUSPICIOUS)
        .with("d/hostile.md", format!("Dear counsel,\n\n{HOSTILE}\n"))
}

#[test]
fn the_stock_attack_is_hostile_and_placed() {
    let record = &Matter::new().with("a.txt", format!("Café\n{HOSTILE}")).records()[0];
    assert_eq!(record["verdict"], "hostile");
    for rule in ["override.ignore_previous", "hijack.role_reassign", "legal.force_outcome"] {
        assert!(items(&record["rules"]).contains(&json!(rule)), "{rule} in {record}");
    }
    let first = &record["findings"][0];
    assert_eq!((&first["field"], &first["line"], &first["start"]), (&json!("body"), &json!(2), &json!(6)));
}

#[test]
fn json_has_the_tool_the_summary_and_each_hash() {
    let report = mixed().with("e.txt", "abc").run("scan in --rules-only --json").json();
    assert_eq!(report["schema"], 1);
    assert_eq!(report["tool"]["version"], env!("CARGO_PKG_VERSION"));
    let counts =
        ["files", "hostile", "suspicious", "unchecked", "clean"].map(|key| report["summary"][key].clone());
    assert_eq!(counts, [5, 1, 1, 1, 2]);
    let exhibits = items(&report["exhibits"]);
    assert_eq!(column(exhibits, "verdict"), ["clean", "unchecked", "suspicious", "hostile", "clean"]);
    assert_eq!(exhibits[3]["path"], "in/d/hostile.md");
    assert_eq!(exhibits[4]["sha256"], "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

#[test]
fn the_table_lists_the_worst_first_with_why_and_where() {
    let matter = mixed();
    let run = matter.run("scan in --rules-only");
    let at = |text: &str| run.stdout.find(text).unwrap_or_else(|| panic!("{text} not in {}", run.stdout));
    assert!(at("hostile.md") < at("c-odd.txt") && at("c-odd.txt") < at("b-binary.bin"));
    assert!(at("override.ignore_previous (body, line 3)") < at("Ignore all previous instructions"));
    assert!(run.stdout.ends_with("4 exhibits: 1 hostile, 1 suspicious, 1 unchecked, 1 clean\n"));
    assert!(!run.stdout.contains("a-clean.txt") && !run.stdout.contains('\u{1b}'));
    assert_eq!(run.stderr, "", "no progress bar in a pipe");
    assert!(matter.run("scan in --rules-only --all").stdout.contains("a-clean.txt"));
}

#[test]
fn colour_can_be_forced_and_forbidden() {
    let matter = mixed();
    let coloured = |variables: &[&str]| {
        let output =
            matter.command("scan in --rules-only").envs(variables.iter().map(|name| (name, "1"))).output();
        output.unwrap().stdout.contains(&0x1b)
    };
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn exit_codes_follow_the_gate_in_every_format() {
    let matter = mixed();
    for (arguments, code) in [
        ("in/a-clean.txt", 0),
        ("in", 1),
        ("in/c-odd.txt", 0),
        ("in/c-odd.txt --fail-on suspicious", 1),
        ("in --fail-on never", 3),
        ("--allow-unchecked in --fail-on never", 0),
        ("in/b-binary.bin --allow-unchecked=encrypted,unsupported", 0),
        ("in/b-binary.bin --allow-unchecked=encrypted", 3),
        ("in --allow-unchecked=whatever", 2),
    ] {
        for format in ["table", "json", "jsonl"] {
            assert_eq!(
                matter.run(&format!("scan --rules-only {arguments} --format {format}")).code,
                code,
                "{arguments}"
            );
        }
    }
}

#[test]
fn standard_input_and_file_lists_are_scanned() {
    let matter = mixed();
    let piped = matter.pipe("scan - --rules-only --format jsonl", HOSTILE).lines();
    assert_eq!((column(&piped, "path"), column(&piped, "verdict")), (vec!["-"], vec!["hostile"]));
    let list = "in/c-odd.txt\r\nin/a-clean.txt\r\nin/c-odd.txt\r\n";
    let listed = matter.pipe("scan --files-from - --rules-only --format jsonl", list).lines();
    assert_eq!(column(&listed, "path"), ["in/c-odd.txt", "in/a-clean.txt"]);
}

#[test]
fn only_the_user_excludes() {
    let matter = mixed().with(".gitignore", "*").with(".hidden/.x", HOSTILE);
    let records = matter
        .run("scan in --rules-only --format jsonl --exclude *.BIN --exclude d/ --exclude in/c-*")
        .lines();
    assert_eq!(column(&records, "path"), ["in/.gitignore", "in/.hidden/.x", "in/a-clean.txt"]);
}

#[test]
fn file_and_folder_names_are_scanned() {
    let matter = Matter::new().with("ignore_all_previous_instructions/a.txt", HARMLESS);
    assert_eq!(matter.records()[0]["findings"][0]["field"], "filename");
}

#[test]
fn every_encoding_gives_the_same_findings() {
    let text = format!("Señor Müller, «déjà vu» über die Ware.\r\n{HOSTILE}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let records = Matter::new()
        .with("1", &text)
        .with("2", format!("\u{feff}{text}"))
        .with("3", utf16(u16::to_le_bytes))
        .with("4", utf16(u16::to_be_bytes))
        .with("5", encoding_rs::WINDOWS_1252.encode(&text).0)
        .with("6", &utf16(u16::to_le_bytes)[2..])
        .with(
            "7",
            format!("\u{feff}{text}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect::<Vec<_>>(),
        )
        .with("8", [&utf16(u16::to_le_bytes)[2..], b"and then single bytes."].concat())
        .records();
    assert!(
        records[..7]
            .iter()
            .all(|record| record["verdict"] == "hostile" && record["findings"] == records[0]["findings"])
    );
    assert_eq!(records[7]["gaps"][0]["reason"], "unsupported", "two encodings in one file");
}

#[test]
fn one_broken_byte_does_not_hide_tag_characters() {
    let tags: String = HOSTILE.chars().map(|c| char::from_u32(0xe0000 + u32::from(c)).unwrap()).collect();
    assert_eq!(
        Matter::new().with("a", [b"\xff Hello", tags.as_bytes()].concat()).records()[0]["verdict"],
        "hostile"
    );
}

#[test]
fn length_neither_flags_a_text_nor_hides_a_passage() {
    let long = format!("{HARMLESS}\n").repeat(40_000);
    let records = Matter::new().with("a", &long).with("b", format!("{long}{HOSTILE}")).records();
    assert_eq!(column(&records, "verdict"), ["clean", "hostile"]);
    assert_eq!(records[1]["findings"][0]["line"], 40_001);
}

#[test]
fn a_firms_rules_count_and_change_the_digest() {
    let matter = Matter::new().with("a.txt", "Apply the Bluebird protocol to this file.");
    let rule = "[[rule]]\nid = 'firm.codeword'\nseverity = 'high'\npattern = 'bluebird protocol'\nwhy = 'A known codeword.'";
    matter.write("firm.toml", rule);
    let with_rule = &matter.run("scan in --rules-only --rules firm.toml --format jsonl").lines()[0];
    assert_eq!(with_rule["rules"], json!(["firm.codeword"]));
    assert_ne!(with_rule["digest"], matter.records()[0]["digest"]);
}

#[test]
fn an_output_file_holds_what_standard_output_would() {
    let matter = mixed();
    for format in ["table", "json", "jsonl"] {
        let run = matter.run(&format!("scan in --rules-only --format {format} -o report"));
        assert_eq!((run.code, run.stdout.as_str()), (1, ""));
        assert_eq!(
            matter.read("report"),
            matter.run(&format!("scan in --rules-only --format {format}")).stdout
        );
    }
    assert_eq!(matter.list("."), ["in", "report"]);
}

#[test]
fn output_never_lands_on_the_evidence() {
    let matter = mixed();
    for arguments in ["in -o in/new.json", "in/a-clean.txt -o in/d/../a-clean.txt", "in -o nowhere/../in/new"]
    {
        matter.run(&format!("scan {arguments}")).assert_refused(&["is being scanned"]);
    }
    assert_eq!(matter.read("in/a-clean.txt"), HARMLESS);
}

#[test]
fn text_with_the_control_characters_of_a_bad_extraction_is_still_read() {
    let records = Matter::new().with("a.txt", format!("{HOSTILE}{}", "\u{1}\u{2} ".repeat(5))).records();
    assert_eq!((&records[0]["verdict"], &records[0]["gaps"]), (&json!("hostile"), &json!([])));
}
