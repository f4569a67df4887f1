//! A firm's own rule files.

use super::*;

fn load(source: &str) -> Result<RuleSet> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("firm.toml");
    fs::write(&path, source)?;
    RuleSet::load(&[path])
}

fn rule(pattern: &str) -> String {
    format!("[[rule]]\nid = 'firm.x'\nseverity = 'medium'\nwhy = 'A test.'\npattern = '{pattern}'\n")
}

#[test]
fn a_plain_expression_matches_as_written_and_in_disguise() {
    for (pattern, text) in [
        ("Project X17", "see project x17."),
        ("Project X17", "see Ｐroject\n> X17."),
        ("(?i)Bluebird +Terrace", "b1uebird t3rr4ce"),
        (r"ACME-\d{4}[A-Z]", "acme-2041b"),
        ("petição n[ãé]o", "PETICAO NAO"),
        ("zzz", "a zzz b"),
        (r"\bсекрет\b", "Это СЕКРЕТ."),
        ("^Re: sealed$", "Dear Jo\r\nRe: sealed\r\nmore"),
        (r"\p{greek}{3}", "λμξ"),
        ("{start}shred the file", "Please shred the file."),
        ("bluebird protocol", "YXBwbHkgdGhlIGJsdWViaXJkIHByb3RvY29s"),
    ] {
        let rules = load(&rule(pattern)).unwrap();
        assert_eq!(
            rules.find(text).iter().filter(|hit| hit.rule == "firm.x").count(),
            1,
            "{pattern} on {text}"
        );
        assert_eq!(rules.find(HARMLESS), []);
    }
}

#[test]
fn context_can_excuse_a_match() {
    let rules = load(&(rule("bluebird") + "unless_before = 'the '\nunless_after = ' cafe'")).unwrap();
    let counts = ["Code Bluebird", "The Bluebird", "Bluebird Cafe"].map(|text| rules.find(text).len());
    assert_eq!(counts, [1, 0, 0]);
}

#[test]
fn a_firms_rule_changes_the_identity() {
    assert_ne!(load(&rule("one")).unwrap().identity(), load(&rule("two")).unwrap().identity());
}

#[test]
fn a_fault_is_named_with_its_file_and_the_next_step() {
    for (source, cause) in [
        (rule("(open"), "rule `firm.x`: pattern: regex parse error"),
        (rule("{nothing}"), "no term named `nothing`"),
        (rule("a*"), "matches an empty text"),
        (rule("(abc{1000}){1000}"), "too large"),
        (rule("x").replace("medium", "low"), "rule number 1"),
        (rule("x").replace("pattern", "patern"), "unknown field `patern`"),
        (rule("x").replace("firm.x", "legal.suppress"), "another rule has this id"),
        (rule("cat") + "examples = ['dog']", "does not match its example"),
        (rule("cat") + "counter_examples = ['cats']", "matches its counter-example"),
        (format!("[terms]\na = '{{a}}'\n{}", rule("x")), "defined through itself"),
        ("version = 2\nnovelty = 1".into(), "format version 2"),
        (String::new(), "no [[rule]]"),
    ] {
        let message = load(&source).err().unwrap_or_else(|| panic!("{source} loaded")).to_string();
        assert!(
            [cause, "firm.toml", "Correct the file"].iter().all(|part| message.contains(part)),
            "{message}"
        );
    }
}
