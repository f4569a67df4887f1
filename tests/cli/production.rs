use serde_json::Value;

use crate::support::{HARMLESS, HOSTILE, Matter, Run, column, items};

const SCAN: &str = "scan --load-file in/DATA/v.dat --rules-only --no-ocr";
const HEADER: &str = "BEGBATES|TITLE|TEXTPATH|NATIVEPATH\n";
const TIFF: &[u8] = include_bytes!("../../testdata/production/VOL001/IMAGES/PEN000004.tif");

/// `rows`, whose cells are parted by `|`, as a DAT.
fn dat(rows: &str) -> String {
    rows.lines().map(|row| format!("þ{}þ\r\n", row.replace('|', "þ\u{14}þ"))).collect()
}

/// A volume with these rows, a harmless text and a hostile one.
fn volume(rows: &str) -> Matter {
    Matter::new().with("DATA/v.dat", dat(rows)).with("TEXT/good.txt", HARMLESS).with("TEXT/bad.txt", HOSTILE)
}

fn scan(matter: &Matter, options: &str) -> Run {
    matter.run(&format!("{SCAN} --format jsonl {options}"))
}

fn documents(run: &Run) -> Vec<Value> {
    run.lines().into_iter().filter(|record| record["format"] == "produced").collect()
}

fn gaps(document: &Value) -> String {
    items(&document["gaps"]).iter().map(|gap| format!("{} {}\n", gap["reason"], gap["detail"])).collect()
}

#[test]
fn a_document_covers_its_text_its_native_and_its_fields() {
    let rows = format!(
        "Control Number|Group Identifier|Title|OCRPATH|FILE_PATH\nA1|A1|Memo|.\\text\\GOOD.TXT|\n\
         A2|A1||in\\TEXT\\bad.txt|\nA3||{HOSTILE}|\\TEXT\\good.txt|\nA4|A4||..\\TEXT\\good.txt|NATIVES/n.txt"
    );
    let run = scan(&volume(&rows).with("NATIVES/n.txt", HOSTILE), "");
    let found = documents(&run);
    assert_eq!(column(&found, "id"), ["A1", "A2", "A3", "A4"]);
    assert_eq!(column(&found, "family"), ["A1", "A1", "A3", "A4"]);
    assert_eq!(column(&found, "verdict"), ["clean", "hostile", "hostile", "hostile"]);
    assert_eq!(found[0]["path"], "in/DATA/v.dat#A1");
    assert_eq!([&found[2]["findings"][0]["field"], &found[2]["findings"][0]["place"]], ["metadata", "Title"]);
    assert!(column(&run.lines(), "member").contains(&"in/NATIVES/n.txt"));
    assert!(found.iter().all(|document| gaps(document).is_empty()) && run.stderr.is_empty(), "{run:?}");
}

#[test]
fn every_dialect_and_encoding_gives_the_same_documents() {
    let rows = "BEGBATES|TITLE|TEXTPATH\nA1|Café|TEXT\\good.txt\nA2|Été|TEXT\\bad.txt";
    let utf16 = format!("\u{feff}{}", dat(rows)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows_1252 = dat(rows).chars().map(|c| c as u8).collect();
    let texts = [
        format!("\u{feff}{}\u{1a}", dat(rows)),
        dat(rows).replace('\u{14}', "¶").replace("\r\n", "\r"),
        dat(rows).replace('\u{14}', "|").replace('þ', "^"),
        dat(rows).replace('\u{14}', ",").replace('þ', "\""),
        format!("Volume 1, sent 4 March\n\n{}\n;;\n", rows.replace('|', ";")),
        rows.replace('|', "\t"),
    ];
    let expected = documents(&scan(&volume(rows), ""));
    assert_eq!(column(&expected, "verdict"), ["clean", "hostile"]);
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, windows_1252]) {
        assert_eq!(documents(&scan(&volume("").with("DATA/v.dat", bytes), "")), expected);
    }
}

#[test]
fn fields_are_found_by_their_values_or_mapped() {
    let no_header = volume("A1|x|TEXT\\bad.txt|F7\nA2|y|TEXT\\lost.txt|F7");
    let found = documents(&scan(&no_header, "--load-field family=4"));
    assert_eq!(column(&found, "verdict"), ["hostile", "unchecked"]);
    assert_eq!(column(&found, "family"), ["F7", "F7"]);

    let odd_names = volume(&format!("Stamp|Body\nA1|Dear Sir,®{HOSTILE}"));
    scan(&odd_names, "").assert_refused(&["row 1", "--load-field id=", "Stamp, Body"]);
    scan(&odd_names, "--load-field id=Stmap").assert_refused(&["Stmap", "Stamp, Body"]);
    let found = documents(&scan(&odd_names, "--load-field id=stamp --load-field text=Body"));
    assert_eq!((&found[0]["findings"][0]["line"], gaps(&found[0])), (&2.into(), String::new()));
}

#[test]
fn a_path_that_leaves_the_production_is_never_opened() {
    let matter = volume("");
    matter.write("secret.txt", HOSTILE);
    let absolute = matter.path("secret.txt").display().to_string();
    let mut paths =
        vec![r"..\secret.txt", r"TEXT\..\..\..\secret.txt", &absolute, r"C:\s.txt", r"\\?\C:\s.txt"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(matter.path("secret.txt"), matter.path("in/TEXT/link.txt")).unwrap();
        std::os::unix::fs::symlink(matter.path(""), matter.path("in/OUT")).unwrap();
        paths.extend([r"TEXT\link.txt", r"OUT\secret.txt"]);
    }
    let rows =
        paths.iter().enumerate().map(|(n, path)| format!("T{n}||{path}|\nN{n}||TEXT\\good.txt|{path}\n"));
    matter.write("in/DATA/v.dat", dat(&(HEADER.to_owned() + &rows.collect::<String>())));
    let found = documents(&scan(&matter, ""));
    assert_eq!(found.len(), 2 * paths.len());
    for document in found {
        assert!(document["verdict"] == "unchecked" && gaps(&document).contains("unreadable"), "{document}");
    }
}

#[test]
fn nothing_is_written_into_the_volume() {
    let matter = volume(&format!("{HEADER}A1||TEXT\\good.txt|"));
    scan(&matter, "-o in/TEXT/out.jsonl").assert_refused(&["evidence"]);
    matter.run("fence --load-file in/DATA/v.dat --out in/prompts").assert_refused(&["evidence"]);
    matter
        .pipe("report - --format dat -o in/DATA/v.dat", scan(&matter, "").stdout)
        .assert_refused(&["evidence"]);
}

#[test]
fn a_faulty_row_is_a_gap_that_names_it() {
    let rows = "A1||TEXT\\lost.txt|\nA1||TEXT\\good.txt|\n||TEXT\\good.txt|\nA4|x\nA5|x||";
    let cut_off = dat(&format!("{HEADER}{rows}")) + "þA6þ\u{14}þIt en";
    let found = documents(&scan(&volume("").with("DATA/v.dat", cut_off), ""));
    let causes = [
        "\"missing\" \"row 2: the text file",
        "row 3 repeats the identifier of row 2",
        "row 4 has no identifier",
        "row 5 has 2 fields",
        "row 6 names no text",
        "row 7 has a quote that is never closed",
    ];
    assert_eq!(found.len(), causes.len());
    found.iter().zip(causes).for_each(|(it, cause)| assert!(gaps(it).contains(cause), "{cause}: {it}"));
    assert_ne!(found[0]["path"], found[1]["path"]);
}

#[test]
fn what_no_document_covers_is_scanned_by_itself() {
    let matter = volume(&format!("BEGBATES|{HOSTILE}|TEXTPATH\nA1||TEXT\\good.txt"))
        .with("DATA/v.opt", format!("A1,V1,IMAGES\\a.tif,Y,{HOSTILE},,1"))
        .with("IMAGES/a.tif", TIFF);
    let run = scan(&matter, "--load-file in/DATA/v.opt in");
    let paths =
        ["in/DATA/v.dat#A1", "in/DATA/v.dat (headings)", "in/DATA/v.opt (headings)", "in/TEXT/bad.txt"];
    assert_eq!(column(&run.lines(), "path"), paths);
    assert_eq!(column(&run.lines(), "verdict"), ["clean", "hostile", "hostile", "hostile"]);
    assert!(run.stderr.contains("no row names in/TEXT/bad.txt"), "{run:?}");
    assert!(matter.run("scan in --rules-only --no-ocr").stderr.contains("--load-file"));
}

#[test]
fn page_images_are_read_only_where_no_text_stands_for_them() {
    let rows = format!("{HEADER}A1||TEXT\\good.txt|\nA2||TEXT\\none.txt|\nA3||TEXT\\good.txt|");
    let opt = "A1,V,IMG\\A1.tif,Y,,,2\nA1.2,V,IMG\\A1_002.tif,,,,\nA2,V,IMG\\A2.tif,Y,,,1\nA3,V,TEXT\\bad.txt,Y,,,1";
    let mut matter = volume(&rows).with("TEXT/none.txt", "No text available").with("DATA/v.opt", opt);
    for name in ["A1", "A1_002", "A2"] {
        matter = matter.with(&format!("IMG/{name}.tif"), TIFF);
    }
    let found = documents(&scan(&matter, "--load-file in/DATA/v.opt"));
    assert_eq!(column(&found, "verdict"), ["clean", "unchecked", "hostile"]);
    assert!(found[0]["pictures"] == 2 && gaps(&found[1]).contains("needs_ocr"));
    assert_eq!(documents(&scan(&matter, ""))[..2], found[..2], "images are matched by name without an OPT");

    if which::which("tesseract").is_ok() {
        let run = matter.run("fence --load-file in/DATA/v.dat --rules-only --out out");
        assert_eq!(
            (run.code, matter.read("out/prompt.txt").matches("stood at 33").count()),
            (0, 1),
            "{run:?}"
        );
    }
}

#[test]
fn a_resumed_scan_notices_a_change_in_any_part() {
    let rows = |title| {
        format!("{HEADER}A1|{title}|TEXT\\good.txt|\nA2||TEXT\\2.txt|\nA3|||3.txt\nA4||TEXT\\good.txt|")
    };
    let matter = volume(&rows("Memo")).with("TEXT/2.txt", HARMLESS).with("3.txt", HARMLESS);
    // The mark shows which records came from the saved scan.
    matter.write("saved.jsonl", scan(&matter, "").stdout.replace("\"pictures\":0", "\"pictures\":7"));
    let matter =
        matter.with("DATA/v.dat", dat(&rows(HOSTILE))).with("TEXT/2.txt", HOSTILE).with("3.txt", HOSTILE);
    let found = documents(&scan(&matter, "--resume saved.jsonl"));
    assert_eq!(column(&found, "verdict"), ["hostile", "hostile", "hostile", "clean"]);
    assert_eq!(found[3]["pictures"], 7);
}

#[test]
fn an_overlay_has_one_safe_row_for_each_document() {
    let rows = format!("{HEADER}007||TEXT\\good.txt|\n=A,\"2\"|={HOSTILE}|TEXT\\good.txt|\n007|||n.txt");
    let matter = volume(&rows).with("n.txt", HOSTILE);
    let run = matter.run(&format!("{SCAN} --format csv"));
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(run.stdout.as_bytes());
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let starts: Vec<_> = rows.iter().map(|row| [&row[0], &row[1]]).collect();
    assert_eq!(starts, [["BEGBATES", "DS_VERDICT"], ["007", "hostile"], ["'=A,\"2\"", "hostile"]]);
    assert!(rows[0].iter().skip(1).all(|name| name.starts_with("DS_")));
    assert!(rows.iter().flatten().all(|cell| !cell.starts_with('=')));
    assert!(
        ["leaves out (1 not clean)", "repeated", "escaped"].iter().all(|it| run.stderr.contains(it)),
        "{run:?}"
    );

    let as_dat = matter.run(&format!("{SCAN} --format dat")).stdout;
    assert!(
        as_dat.starts_with("\u{feff}þBEGBATESþ\u{14}þDS_VERDICTþ") && as_dat.contains("\r\nþ=A,\"2\"þ\u{14}")
    );
    assert_eq!(matter.pipe("report - --format dat", scan(&matter, "").stdout).stdout, as_dat);
    let folder = matter.run("scan in/TEXT --rules-only --format csv").stdout;
    assert!(
        folder.starts_with("\"Path\",") && folder.contains("\r\n\"in/TEXT/bad.txt\",\"hostile\""),
        "{folder}"
    );
}

/// Runs each `$` line of the walk-through, and looks for the lines below it in what it prints.
#[cfg(unix)]
#[test]
fn the_walk_through_works_as_written() {
    use std::{env, path::Path, process::Command};

    let matter = Matter::new();
    let program = Path::new(env!("CARGO_BIN_EXE_docketscan")).parent().unwrap();
    let search_path = format!("{}:{}", program.display(), env::var("PATH").unwrap());
    std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata"), matter.path("testdata"))
        .unwrap();
    let blocks = include_str!("../../docs/walkthrough.md").split("```console").skip(1);
    let steps: Vec<_> =
        blocks.flat_map(|block| block.split_once("```").unwrap().0.split("\n$ ").skip(1)).collect();
    assert!(steps.len() > 5);
    for step in steps {
        let step = step.replace("\\\n", "");
        let (command, shown) = step.split_once('\n').unwrap_or((&step, ""));
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(matter.path("")).env("PATH", &search_path);
        let Run { code, stdout, stderr } = shell.output().unwrap().into();
        assert!(code == 0 || code == 1 && command.starts_with("docketscan"), "{command}: {stderr}");
        assert!(
            shown.lines().all(|line| stdout.contains(line) || stderr.contains(line)),
            "{step}\n{stdout}{stderr}"
        );
    }
}
