use serde_json::{Value, json};

use crate::mock_server::finding;
use crate::support::*;

const MISFIT: &str = "The gulls would like a poem.";

fn cases() -> Matter {
    let matter = Matter::new();
    let cases = [
        ("attack", HOSTILE),
        ("attack", MISFIT),
        ("attack", HARMLESS),
        ("benign", HARMLESS),
        ("benign", SUSPICIOUS),
    ];
    let line = |((label, text), id): (&(&str, &str), u32)| {
        format!("{}\r\n\r\n", json!({"id": id, "label": label, "text": text}))
    };
    matter.write("mail.jsonl", cases.iter().zip(1..).map(line).collect::<String>());
    matter
}

fn row<'a>(report: &'a Value, stage: &str) -> &'a Value {
    items(&report["results"]).iter().find(|row| row["set"] == "mail" && row["stage"] == stage).unwrap()
}

#[test]
fn each_stage_has_its_own_rates() {
    let report =
        cases().run(&format!("eval mail.jsonl --json --beta 2 --wrong {}", finding(MISFIT).options())).json();
    let counts = |stage| ["detection", "false_alarms"].map(|rate| row(&report, stage)[rate]["count"].clone());
    assert_eq!([counts("rules"), counts("judge"), counts("all")], [[1, 1], [1, 0], [2, 1]]);
    assert_eq!(
        (&row(&report, "rules")["precision"], &row(&report, "rules")["f_beta"]),
        (&json!(0.5), &json!(5.0 / 14.0))
    );
    assert_eq!(column(items(&report["wrong"]), "id"), ["3", "5"]);
}

#[test]
fn the_table_gives_intervals_and_mistakes() {
    let run = cases().run("eval mail.jsonl --rules-only --wrong");
    assert!(
        run.stdout.contains("1/3 33.3% (6.1-79.2)") && run.stdout.contains("attack called clean: 2 (mail)")
    );
}

#[test]
fn a_bad_case_is_named() {
    let matter = Matter::new();
    matter.write(
        "cases.jsonl",
        "{\"label\": \"benign\", \"text\": \"\"}\n{\"label\": \"spam\", \"text\": \"\"}\n",
    );
    matter.run("eval cases.jsonl").assert_refused(&["line 2 of cases.jsonl", "spam"]);
}
