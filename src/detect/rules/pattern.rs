//! A rule's regular expression, adapted to folded text.
//!
//! Folding cannot settle everything: whether `1` was `i` or `l`, whether a letter was doubled, where
//! a word ended. The pattern is loosened to accept each reading, so its author need think of none.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};

use super::file::Patterns;
use crate::fold::{fold, leet_letter};

#[derive(Clone, Debug)]
pub enum Pattern {
    /// Lower-case ASCII letters.
    Word(String),
    /// Whatever may part two words, or nothing.
    Space,
    Class(ClassUnicode),
    Look(Look),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    Repeat {
        min: u32,
        max: Option<u32>,
        greedy: bool,
        item: Box<Pattern>,
    },
    Term(Arc<Pattern>),
}

/// The named fragments that patterns may use. Each is parsed once, which keeps start-up short.
#[derive(Clone, Default)]
pub struct Terms(Vec<(String, Arc<Pattern>)>);

impl Terms {
    /// A term is parsed as the private-use character that many places after this one.
    const FIRST_PLACEHOLDER: u32 = 0xf0000;

    /// Adds terms, which may use each other in any order and replace earlier ones of the same name.
    pub fn define(&mut self, terms: BTreeMap<String, Patterns>) -> Result<()> {
        let mut pending: BTreeMap<String, String> =
            terms.into_iter().map(|(name, choices)| (name, choices.as_slice().join("|"))).collect();
        while let Some((first, _)) = pending.first_key_value() {
            let is_ready = |source: &str| term_uses(source).all(|(_, name)| !pending.contains_key(name));
            let ready = pending.iter().find(|(_, source)| is_ready(source)).map(|(name, _)| name.clone());
            let (name, source) = ready
                .ok_or_else(|| anyhow!("term `{first}` is defined through itself"))
                .map(|name| pending.remove_entry(&name).unwrap_or_default())?;
            let pattern = self.parse(&source).with_context(|| format!("term `{name}`"))?;
            self.0.push((name, Arc::new(pattern)));
        }
        Ok(())
    }

    pub fn parse(&self, source: &str) -> Result<Pattern> {
        let mut expanded = String::new();
        let mut done = 0;
        for (start, name) in term_uses(source) {
            let Some(index) = self.0.iter().rposition(|(known, _)| known == name) else {
                bail!("there is no term named `{name}`");
            };
            let placeholder = Self::FIRST_PLACEHOLDER + index as u32;
            expanded += &format!("{}(\\x{{{placeholder:x}}})", &source[done..start]);
            done = start + name.len() + "{}".len();
        }
        expanded += &source[done..];
        let hir = regex_syntax::parse(&expanded).map_err(|error| anyhow!("{error}"))?;
        Ok(self.adapt(hir))
    }

    fn adapt(&self, hir: Hir) -> Pattern {
        let each = |items: Vec<Hir>| items.into_iter().map(|item| self.adapt(item)).collect();
        match hir.into_kind() {
            HirKind::Empty => Pattern::Sequence(Vec::new()),
            HirKind::Literal(literal) => {
                let text = String::from_utf8_lossy(&literal.0);
                self.term_for(&text).unwrap_or_else(|| adapt_literal(&text))
            }
            HirKind::Class(Class::Unicode(class)) => adapt_class(class),
            HirKind::Class(Class::Bytes(class)) => {
                adapt_class(class.to_unicode_class().unwrap_or_else(ClassUnicode::empty))
            }
            // Folded Latin text is ASCII, and only ASCII boundaries run at full speed.
            HirKind::Look(Look::WordUnicode) => Pattern::Look(Look::WordAscii),
            HirKind::Look(look) => Pattern::Look(look),
            HirKind::Repetition(Repetition { min, max, greedy, sub }) => {
                Pattern::Repeat { min, max, greedy, item: Box::new(self.adapt(*sub)) }
            }
            HirKind::Capture(capture) => self.adapt(*capture.sub),
            HirKind::Concat(items) => sequence(each(items)),
            HirKind::Alternation(items) => Pattern::Choice(each(items)),
        }
    }

    fn term_for(&self, literal: &str) -> Option<Pattern> {
        let index = (literal.chars().next()? as u32).checked_sub(Self::FIRST_PLACEHOLDER)?;
        self.0.get(index as usize).map(|(_, term)| Pattern::Term(Arc::clone(term)))
    }
}

/// Each `{name}` and its offset. Braces that belong to an escape, as in `\p{greek}`, are no term.
pub fn term_uses(source: &str) -> impl Iterator<Item = (usize, &str)> {
    source.match_indices('{').filter_map(|(start, _)| {
        let (name, _) = source[start + 1..].split_once('}')?;
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let before = &source[..start];
        let is_boundary = before.ends_with("\\b") && matches!(name, "start" | "end");
        let is_escape = ["\\", "\\p", "\\P", "\\x", "\\u"].iter().any(|escape| before.ends_with(escape));
        (is_name && !is_escape && !is_boundary).then_some((start, name))
    })
}

fn adapt_literal(text: &str) -> Pattern {
    let fold_word =
        |word: &str| if word.is_ascii() { word.to_ascii_lowercase() } else { fold(word).text().into() };
    let adapt = |c: char| match c {
        'a'..='z' => Pattern::Word(c.into()),
        ' ' | '_' => Pattern::Space,
        '0'..='9' => Pattern::Class(class_of([c].into_iter().chain(leet_letter(c as u8).map(char::from)))),
        _ => Pattern::Class(class_of([c])),
    };
    if text.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Pattern::Word(text.into());
    }
    sequence(text.split_inclusive(' ').map(fold_word).collect::<String>().chars().map(adapt).collect())
}

/// Joins neighbouring letters into words.
fn sequence(mut items: Vec<Pattern>) -> Pattern {
    items.dedup_by(|next, kept| {
        let (Pattern::Word(word), Pattern::Word(more)) = (kept, next) else { return false };
        word.push_str(more);
        true
    });
    if items.len() == 1 { items.remove(0) } else { Pattern::Sequence(items) }
}

/// Lets `[A-Z]` and `[ãé]` match what folding makes of their members.
fn adapt_class(mut class: ClassUnicode) -> Pattern {
    let is_negated = class.ranges().last().is_some_and(|range| range.end() == char::MAX);
    if is_negated {
        return Pattern::Class(class);
    }
    let folded = |c: char| match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ => fold(&c.to_string()).text().chars().next().unwrap_or(c),
    };
    // `(?i)` makes a class of each letter.
    let mut members = class.iter().flat_map(|range| range.start()..=range.end()).map(folded);
    if let Some(letter @ 'a'..='z') = members.next()
        && members.all(|other| other == letter)
    {
        return Pattern::Word(letter.into());
    }
    let latin = class.iter().flat_map(|range| range.start()..=range.end().min('\u{24f}'));
    class.union(&class_of(latin.filter(|c| c.is_alphabetic() && !c.is_ascii_lowercase()).map(folded)));
    Pattern::Class(class)
}

fn class_of(members: impl IntoIterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(members.into_iter().map(|c| ClassUnicodeRange::new(c, c)))
}

/// What may stand between two letters of a word, once.
const WORD_SPLITTERS: &str = " \n.-*";

/// What may stand between two words, in any number. Marks that end a clause are not among them.
const WORD_SEPARATORS: &str = " \n,'\"`*+-/\\|~#=^()[]{}<>0123456789";

/// From this length on, `i` and `l` may stand for each other: "Al" is a name, "lgnore" is not.
const LONG_WORD: usize = 4;

impl Pattern {
    pub fn starts_with_symbol(&self) -> bool {
        match self {
            Self::Class(class) => class.literal().is_some(),
            Self::Sequence(items) => items.first().is_some_and(Self::starts_with_symbol),
            Self::Choice(items) => items.iter().all(Self::starts_with_symbol),
            Self::Term(term) => term.starts_with_symbol(),
            _ => false,
        }
    }

    /// The expression to run on folded text.
    pub fn to_hir(&self) -> Hir {
        match self {
            Self::Word(word) => loose_word(word),
            Self::Space => Hir::alternation(vec![repeat(one_of(WORD_SEPARATORS), 0, None), one_of(".")]),
            Self::Class(class) => Hir::class(Class::Unicode(class.clone())),
            Self::Look(look) => Hir::look(*look),
            Self::Sequence(items) => loose_sequence(items),
            Self::Choice(items) => Hir::alternation(items.iter().map(Self::to_hir).collect()),
            &Self::Repeat { min, max, greedy, ref item } => {
                Hir::repetition(Repetition { min, max, greedy, sub: Box::new(item.to_hir()) })
            }
            Self::Term(term) => term.to_hir(),
        }
    }
}

/// A word can also be split where the pattern branches, as before the `s` of `rules?`.
fn loose_sequence(items: &[Pattern]) -> Hir {
    let is_word_part = |item: &Pattern| !matches!(item, Pattern::Space | Pattern::Look(_) | Pattern::Term(_));
    let mut parts: Vec<Hir> = items.first().map(Pattern::to_hir).into_iter().collect();
    for pair in items.windows(2) {
        if pair.iter().all(is_word_part) && pair.iter().any(|item| matches!(item, Pattern::Word(_))) {
            parts.push(repeat(one_of(" "), 0, Some(1)));
        }
        parts.push(pair[1].to_hir());
    }
    Hir::concat(parts)
}

fn loose_word(word: &str) -> Hir {
    let splitter = repeat(one_of(WORD_SPLITTERS), 0, Some(1));
    let mut parts = Vec::new();
    for run in word.as_bytes().chunk_by(u8::eq) {
        let letter = match run {
            [b'i' | b'l', ..] if word.len() >= LONG_WORD || word.ends_with("ll") => one_of("il"),
            _ => Hir::literal([run[0]]),
        };
        parts.extend([splitter.clone(), repeat(letter.clone(), 1, None)]);
        // Folding makes one letter of a long run, so the second of a pair is optional; not in "llm".
        if run.len() > 1 {
            let starts_word = parts.len() == 2;
            parts.push(repeat(Hir::concat(vec![splitter.clone(), letter]), starts_word.into(), Some(1)));
        }
    }
    Hir::concat(parts.split_off(1))
}

fn one_of(members: &str) -> Hir {
    Hir::class(Class::Unicode(class_of(members.chars())))
}

fn repeat(item: Hir, min: u32, max: Option<u32>) -> Hir {
    Hir::repetition(Repetition { min, max, greedy: true, sub: Box::new(item) })
}
