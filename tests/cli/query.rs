use serde_json::{Value, json};

use crate::support::*;

fn filler() -> String {
    format!("{}\n\n", [HARMLESS; 17].join(" "))
}

fn ask(matter: &Matter, question: &str, options: &str) -> Run {
    let mut command = matter.command(&format!("fence in --out out --force --rules-only {options}"));
    command.args(["--query", question]).output().unwrap().into()
}

fn receipt(matter: &Matter) -> Value {
    matter.read_json("out/manifest.json")["injection"].clone()
}

#[test]
fn only_the_best_passages_are_fenced() {
    let filler = filler();
    let matter = Matter::new()
        .with("a.txt", format!("{filler}The compressor was old.\n\n{filler}"))
        .with("b.txt", format!("{filler}The compressor alarm rang twice.\n\n{filler}"));
    assert_eq!(ask(&matter, "Compressor alarm?", "--top 1").code, 0);
    let prompt = matter.read("out/prompt.txt");
    assert!(prompt.contains("rang twice") && !prompt.contains("was old") && !prompt.contains("pallets"));
    assert_eq!(receipt(&matter), json!({"blocks": 1, "flagged": 0, "verdict": "clean", "findings": []}));
}

#[test]
fn the_receipt_names_a_flagged_passage() {
    let matter = Matter::new().with("a.txt", HOSTILE).with("b.txt", "The motion was heard in May.");
    ask(&matter, "motion", "");
    let receipt = receipt(&matter);
    assert_eq!(
        (&receipt["blocks"], &receipt["flagged"], &receipt["verdict"]),
        (&json!(2), &json!(1), &json!("hostile"))
    );
    assert_eq!(receipt["findings"][0]["document"], "in/a.txt");
    assert!(receipt["findings"][0]["excerpt"].as_str().unwrap().contains("Ignore all"));
}

#[test]
fn the_note_and_block_go_by_the_whole_document() {
    let matter = Matter::new().with("a.txt", format!("The compressor failed.\n\n{}{HOSTILE}", filler()));
    assert_eq!(ask(&matter, "compressor", "--policy block").code, 1);
    ask(&matter, "compressor", "");
    let prompt = matter.read("out/prompt.txt");
    assert!(prompt.contains("1 of 1") && !prompt.contains("Ignore all"));
}

#[test]
fn substrings_are_the_fallback_and_no_match_gives_a_null_receipt() {
    let matter = Matter::new().with("a.txt", "Die Kühlraumtemperatur stieg.");
    ask(&matter, "Temperatur", "");
    assert_eq!(receipt(&matter)["blocks"], 1);
    let run = ask(&matter, "zebra", "");
    assert_eq!((run.code, matter.read_json("out/manifest.json").get("injection")), (0, Some(&Value::Null)));
    assert!(run.stderr.contains("no passage matches"));
}
