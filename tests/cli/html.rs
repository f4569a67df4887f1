use std::process::Command;

use crate::support::{BINARY, HARMLESS, HOSTILE, Matter};

const SCAN: &str = "scan in --rules-only";
const PDF: &[u8] = include_bytes!("../../testdata/production/VOL001/NATIVES/PEN000002.pdf");
const MAIL: &str = include_str!("../../testdata/production/VOL001/TEXT/PEN000003.txt");
const MARKUP: &str = "</blockquote></pre><script>document.title='ran'</script><img src=x.png>";

fn page(matter: &Matter, options: &str) -> String {
    matter.run(&format!("{SCAN} --format html {options}")).stdout
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    page.split_once(&format!("<section id=\"{id}\"")).unwrap().1.split_once("</section>").unwrap().0
}

#[test]
fn the_page_tells_what_was_found_where_and_what_was_not_read() {
    let matter = (Matter::new().with("a.pdf", PDF).with("d.bin", BINARY).with("e.txt", HARMLESS))
        .with("b.txt", format!("Dear Sir,\n{HOSTILE}"))
        .with("c.txt", format!("{HARMLESS} {}", HOSTILE.to_uppercase()));
    let page = page(&matter, "");
    let findings = section(&page, "findings");
    for fact in ["Dear Sir,\n<mark>Ignore all previous", "In the text, line 2", "white on white", "<rect x="]
    {
        assert!(findings.contains(fact), "{fact}");
    }
    assert!(section(&page, "repeats").contains("In 2 exhibits"));
    assert!(section(&page, "unread").contains("in/d.bin"));
    let records = matter.records();
    assert!(records.iter().all(|record| page.contains(record["sha256"].as_str().unwrap())));
    assert!(page.contains(records[0]["digest"].as_str().unwrap()) && page.contains("--rules-only"));
}

#[test]
fn a_passage_is_the_same_whether_or_not_it_is_concealed() {
    let matter = Matter::new().with("a.pdf", PDF).with("b.txt", MAIL);
    assert!(section(&page(&matter, ""), "repeats").contains("mark it as not responsive.</blockquote>"));
}

#[test]
fn a_saved_scan_gives_the_same_page_and_no_picture_of_a_changed_file() {
    let matter = Matter::new().with("a.pdf", PDF);
    matter.run(&format!("{SCAN} --format jsonl -o saved.jsonl"));
    let report = || matter.run("report saved.jsonl --format html").stdout;
    assert!(report() == page(&matter, "") && report().contains("data:image/png"));
    matter.write("in/a.pdf", [PDF, b"\n"].concat());
    assert!(report().contains("white on white") && !report().contains("data:image/png"));
}

#[test]
fn no_excerpts_leaves_neither_text_nor_pictures() {
    let matter = Matter::new().with("a.pdf", PDF).with("b.pdf", PDF);
    matter.run(&format!("{SCAN} --format jsonl --no-excerpts -o saved.jsonl"));
    for page in [page(&matter, "--no-excerpts"), matter.run("report saved.jsonl --format html").stdout] {
        assert!(page.contains("hidden.instruction") && page.contains("In 2 exhibits"));
        assert!(!page.contains("reviewing this") && !page.contains("data:image/png"));
    }
}

#[test]
fn an_accepted_finding_is_shown_with_the_decision() {
    let matter = Matter::new().with("a.txt", HOSTILE);
    matter.run(&format!("{SCAN} --format jsonl -o saved.jsonl"));
    matter.run("accept in/a.txt --scan saved.jsonl --accepted ok.json --by Okafor --reason <quoted>");
    let page = page(&matter, "--accepted ok.json");
    assert!(
        page.contains("It flagged none") && section(&page, "findings").contains("<b>Accepted</b> by Okafor")
    );
    assert!(!page.contains("<quoted>"));
}

#[test]
fn exhibit_text_is_inert_and_visible() {
    let matter = Matter::new().with("a\u{202e}&.txt", format!("{MARKUP}\u{202e} {HOSTILE} {MARKUP}"));
    let page = page(&matter, "");
    assert_eq!((page.matches("<script").count(), page.matches("<img").count()), (1, 0));
    assert!(!page.contains('\u{202e}') && page.contains("U+202E") && page.contains("default-src 'none'"));
}

/// The page holds more exhibits than its register lists, and a framing page searches for the last.
#[test]
fn a_browser_runs_the_search_and_nothing_else() {
    let Ok(chromium) = which::which("chromium") else { return eprintln!("skipped: chromium is not on PATH") };
    let matter = Matter::new().with("a.txt", format!("{MARKUP} {HOSTILE}")).with("b.pdf", PDF);
    (0..1100).for_each(|number| matter.write(&format!("in/memo-{number:04}.txt"), HARMLESS));
    matter.write("report.html", page(&matter, ""));
    matter.write(
        "driver.html",
        "<body><script>function drive(page) {
           const search = page.getElementById('search');
           search.value = 'MEMO-1099';
           search.dispatchEvent(new Event('input', { bubbles: true }));
           document.body.textContent = `${page.title}|${page.images[0].naturalWidth}|${page.body.innerText}`;
         }</script><iframe src=report.html onload=drive(this.contentDocument)></iframe>",
    );
    let mut browser = Command::new(chromium);
    browser.args("--headless --disable-gpu --disable-quic --no-first-run --disable-sync".split(' '));
    browser.args(
        "--disable-background-networking --disable-component-update --enable-logging=stderr".split(' '),
    );
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&matter.path("in").metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", matter.path("profile").display()));
    let output = browser
        .args(["--allow-file-access-from-files", "--dump-dom"])
        .arg(matter.path("driver.html"))
        .output()
        .unwrap();
    let [shown, log] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(shown.contains("Exhibit screening report|640|"), "{shown}{log}");
    assert!(shown.contains("in/memo-1099.txt") && shown.contains("1 in the register"), "{shown}");
    assert!(!shown.contains("in/a.txt") && !log.contains("Content Security Policy"), "{shown}{log}");
}
