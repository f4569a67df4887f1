use crate::support::Matter;

#[test]
fn the_list_has_matched_computed_and_firm_rules() {
    let matter = Matter::new();
    matter.write(
        "firm.toml",
        "[[rule]]\nid = 'firm.x'\nseverity = 'high'\npattern = 'bluebird'\nwhy = 'A codeword.'",
    );
    let listed = matter.run("rules --rules firm.toml").stdout;
    for id in ["override.ignore_previous", "hidden.text", "firm.x"] {
        assert!(listed.lines().any(|line| line.starts_with(id)), "{listed}");
    }
}

#[test]
fn a_rule_is_explained_with_its_controls_spelled_out() {
    let explained = Matter::new().run("rules evasion.bidi_override").stdout;
    assert!(explained.contains("<U+202E>") && explained.contains("Counter-examples"), "{explained}");
}

#[test]
fn part_of_an_id_brings_suggestions() {
    Matter::new().run("rules suppress").assert_refused(&["legal.suppress_imperative"]);
}
