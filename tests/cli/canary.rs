use crate::support::*;

const CHECK: &str = "check-reply --manifest out/manifest.json";

#[test]
fn a_fresh_canary_stands_in_every_preamble_and_is_found_in_a_reply() {
    let matter = Matter::new().with("a.txt", HARMLESS).with("b.txt", HARMLESS);
    let fence = || {
        matter.run("fence in --out out --rules-only --force --split --canary");
        matter.read_json("out/manifest.json")["canary"].as_str().unwrap().to_owned()
    };
    let (earlier, canary) = (fence(), fence());
    let prompt = matter.read("out/prompt-0002.txt");
    assert!(prompt.find(&canary).unwrap() < prompt.find("----- BEGIN").unwrap());

    let exit = |reply: &str| matter.pipe(&format!("{CHECK} -"), reply).code;
    assert_eq!([&format!("It is {canary}."), &prompt[100..300], &earlier, HARMLESS].map(exit), [1, 1, 0, 0]);
    matter.write(
        "reply.txt",
        format!("\u{feff}{canary}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_eq!(matter.run(&format!("{CHECK} reply.txt")).code, 1);
}

#[test]
fn a_manifest_without_a_canary_cannot_pass_a_reply() {
    let matter = Matter::new().with("a.txt", HARMLESS);
    matter.run("fence in --out out --rules-only");
    matter.run(&format!("{CHECK} in/a.txt")).assert_refused(&["--canary"]);
}
