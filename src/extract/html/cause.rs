//! The ordinary reasons for which pages and mails hide text. Each is kept narrow, since an opponent
//! can copy any class name: a cause excuses labels, repeats and single lines, seldom more.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::tree::{Element, Tree};
use crate::exhibit::{Concealment, Segment};
use crate::extract::prose::{WordPairs, mentions, words};

/// Too few words to say anything, wherever they stand.
const CAPTION_WORDS: usize = 3;
/// A menu entry, a button or a cue for a screen reader.
const LABEL_WORDS: usize = 8;
/// A label that ends like a sentence.
const SENTENCE_LABEL_WORDS: usize = 5;
/// "This site needs JavaScript", at its longest.
const NOTICE_WORDS: usize = 40;
/// What each sentence of such a notice speaks of.
const NOTICE_TERMS: [&str; 16] = [
    "javascript",
    "browser",
    "frames",
    "enable",
    "cookie",
    "cookies",
    "consent",
    "privacy",
    "site",
    "website",
    "valid",
    "invalid",
    "required",
    "field",
    "password",
    "again",
];
/// Inboxes preview about 90 characters; a preheader that is marked as one may run longer.
const PREHEADER_CHARS: usize = 90;
const MARKED_PREHEADER_CHARS: usize = 200;

/// What the markup around a text says that it is for. The innermost element that says so decides.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Content,
    /// A menu, link, form or cue for a screen reader.
    Control,
    /// The tagged facts of an inline XBRL filing.
    Data,
    /// What is shown when scripts, frames or media are not, or to ask for consent or a correction.
    Notice,
    Preheader,
    /// What a control on a scripted page opens: a tab, an accordion or a dialog.
    Panel,
}

/// Tells the role of each element of one page.
pub struct Roles<'a> {
    is_scripted: bool,
    panel_ids: FxHashSet<&'a str>,
}

impl<'a> Roles<'a> {
    pub fn new(tree: &'a Tree, runs_scripts: bool) -> Self {
        const OPENERS: [&str; 4] = ["aria-controls", "data-target", "data-bs-target", "popovertarget"];
        let is_scripted = runs_scripts && tree.elements().any(|(_, element)| &*element.name == "script");
        let targets = tree.elements().filter(|_| is_scripted).flat_map(|(_, element)| {
            let toggles = element.attribute("data-toggle").or(element.attribute("data-bs-toggle")).is_some();
            let link = element.attribute("href").filter(|_| toggles);
            OPENERS.iter().filter_map(|name| element.attribute(name)).chain(link)
        });
        Self { is_scripted, panel_ids: targets.map(|target| target.trim_start_matches('#')).collect() }
    }

    pub fn of(&self, element: &Element, parent: Role) -> Role {
        const CONTROL_NAMES: [&str; 10] = [
            "sr-only",
            "screen-reader",
            "screenreader",
            "visually",
            "a11y",
            "skip",
            "invisible",
            "menu",
            "nav",
            "tooltip",
        ];
        let id = element.attribute("id");
        let is_named = |parts: &[&str]| {
            let mut names = element.attribute("class").into_iter().chain(id).map(str::to_ascii_lowercase);
            names.any(|name| parts.iter().any(|part| name.contains(part)))
        };
        match &*element.name {
            _ if parent != Role::Content && parent != Role::Control => parent,
            _ if id.is_some_and(|id| self.panel_ids.contains(id)) => Role::Panel,
            "ix:header" => Role::Data,
            "noscript" | "noframes" | "noembed" | "iframe" | "canvas" | "video" | "audio" => Role::Notice,
            _ if self.is_scripted && is_named(&["cookie", "consent", "invalid", "error"]) => Role::Notice,
            _ if is_named(&["preheader", "pre-header", "preview"]) => Role::Preheader,
            "a" | "button" | "label" | "legend" | "caption" | "li" | "nav" | "form" | "select" | "th"
            | "h1" | "h2" | "h3" | "h4" => Role::Control,
            _ if is_named(&CONTROL_NAMES) => Role::Control,
            _ => parent,
        }
    }
}

/// Concealed text that neither a line break nor visible text interrupts.
pub struct Hidden {
    pub range: Range<usize>,
    pub how: String,
    pub role: Role,
}

/// Appends a page's text, with each hidden line marked as ordinary or not.
pub fn push_judged(text: &str, hidden: &[Hidden], is_mail: bool, segment: &mut Segment) {
    let visible = LazyCell::new(|| {
        let starts = [0].into_iter().chain(hidden.iter().map(|line| line.range.end));
        let ends = hidden.iter().map(|line| line.range.start).chain([text.len()]);
        let mut pairs = WordPairs::default();
        starts.zip(ends).for_each(|(start, end)| pairs.add(&text[start..end]));
        pairs
    });
    let mut written = 0;
    let mut previous: Option<Concealment> = None;
    let mut is_first = true;
    for Hidden { range, how, role } in hidden {
        let (before, line) = (&text[written..range.start], &text[range.clone()]);
        let follows_hidden = words(before).next().is_none();
        is_first &= follows_hidden;
        let opens_mail = is_first || (is_mail && ends_with_quoted_header(before));
        // A sentence does not become a menu by being cut into short lines.
        let continues = follows_hidden && previous.is_some() && line.starts_with(char::is_lowercase);
        let may_continue = matches!(role, Role::Panel | Role::Data);
        let ordinary = (opens_mail && is_preheader(line, how, *role, is_mail && is_first))
            || ((may_continue || !continues) && fits_role(line, *role))
            || visible.share_of(line) == 1.0;
        is_first &= words(line).next().is_none();
        // Neighbouring lines form one stretch, however their styles differ.
        let concealment = (previous.take())
            .filter(|previous| follows_hidden && previous.ordinary == ordinary)
            .unwrap_or_else(|| Concealment { ordinary, ..Concealment::new(how) });
        segment.push(before).push_run(line, Some(concealment.clone()));
        (written, previous) = (range.end, Some(concealment));
    }
    segment.push(&text[written..]).end_line();
}

/// Whether `text` ends with the header lines of a forwarded mail, whose own preheader comes next.
fn ends_with_quoted_header(text: &str) -> bool {
    text.lines().rev().filter(|line| !line.trim().is_empty()).take(3).any(|line| line.starts_with("Subject:"))
}

fn is_preheader(line: &str, how: &str, role: Role, is_top_of_mail: bool) -> bool {
    // Senders pad a preheader with blanks that keep the rest of the mail out of the preview.
    let unpadded = line
        .trim_end_matches(|c: char| c.is_whitespace() || "\u{200b}\u{200c}\u{34f}\u{ad}\u{feff}".contains(c));
    // They also hide it in several ways at once, since no one way works in every mail program.
    let is_marked = role == Role::Preheader
        || (is_top_of_mail && how.contains(','))
        || unpadded.len() < line.trim_end().len();
    let chars = unpadded.chars().count();
    // Colour alone leaves a blank line that no sender wants, and is all that a mail program offers a person.
    let by_colour_alone = how.contains(" on ");
    if is_marked {
        chars <= MARKED_PREHEADER_CHARS
    } else {
        is_top_of_mail && !by_colour_alone && chars <= PREHEADER_CHARS
    }
}

fn fits_role(line: &str, role: Role) -> bool {
    let count = words(line).count();
    let is_sentence = line.ends_with(['.', '!']) && count > SENTENCE_LABEL_WORDS;
    match role {
        Role::Panel => true,
        Role::Data => count <= LABEL_WORDS,
        Role::Notice if is_notice(line) => count <= NOTICE_WORDS,
        Role::Control => count <= LABEL_WORDS && !is_sentence && !line.contains(['$', '€', '£']),
        Role::Content if line.starts_with(char::is_lowercase) => false,
        _ => count <= CAPTION_WORDS && !line.contains(|c: char| c.is_ascii_digit()),
    }
}

fn is_notice(line: &str) -> bool {
    let is_short = |sentence: &&str| words(sentence).count() <= SENTENCE_LABEL_WORDS;
    let mut longer = line.split(['.', '!', '?']).filter(|sentence| !is_short(sentence));
    mentions(line, &NOTICE_TERMS) && longer.all(|sentence| mentions(sentence, &NOTICE_TERMS))
}
