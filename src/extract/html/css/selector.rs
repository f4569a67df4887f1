//! Parses selectors and matches them against the tree.

use std::cell::Cell;

use super::syntax::{cut, split, take_name};
use crate::extract::html::tree::{Element, NodeId, Tree};

/// Parsing and matching recurse over a selector's parts. Real selectors stay far below this.
const MOST_PARTS: usize = 64;

/// Compound selectors from left to right, each with the combinator before it.
pub struct Selector(Vec<(Combinator, Vec<Test>)>);

#[derive(Clone, Copy, PartialEq)]
enum Combinator {
    Descendant,
    Child,
    NextSibling,
    LaterSibling,
}

enum Test {
    Always,
    /// A state that needs the user, such as `:hover`, or a pseudo-element.
    Never,
    Name(String),
    Id(String),
    Class(String),
    /// `operator` is the character before `=`, or `=` itself.
    Attribute {
        name: String,
        operator: Option<char>,
        value: String,
    },
    /// The element is number `step * n + first` among its siblings.
    Position {
        step: i64,
        first: i64,
        from_end: bool,
        of_type: bool,
    },
    AnyOf {
        selectors: Vec<Selector>,
        negated: bool,
    },
}

impl Selector {
    pub fn parse(mut css: &str) -> Option<Self> {
        if css.matches('(').count() > MOST_PARTS {
            return None;
        }
        let mut compounds = vec![(Combinator::Descendant, Vec::new())];
        while !css.is_empty() {
            let rest = css.trim_start_matches(|c: char| c.is_ascii_whitespace() || ">+~".contains(c));
            if rest.len() < css.len() {
                let combinator = match css[..css.len() - rest.len()].trim() {
                    ">" => Combinator::Child,
                    "+" => Combinator::NextSibling,
                    "~" => Combinator::LaterSibling,
                    _ => Combinator::Descendant,
                };
                compounds.push((combinator, Vec::new()));
                css = rest;
            }
            compounds.last_mut()?.1.push(Test::take(&mut css)?);
        }
        (compounds.len() <= MOST_PARTS).then_some(Self(compounds))
    }

    /// Ids, then classes and their like, then element names.
    pub fn specificity(&self) -> u64 {
        let weigh = |test: &Test| match test {
            Test::Always => 0,
            Test::Name(_) => 1,
            Test::Id(_) => 1 << 32,
            Test::AnyOf { selectors, .. } => selectors.iter().map(Self::specificity).max().unwrap_or(0),
            _ => 1 << 16,
        };
        self.0.iter().flat_map(|(_, tests)| tests).map(weigh).sum()
    }

    /// An id, class or name that every matching element has; empty when there is none.
    pub fn key(&self) -> &str {
        let mut tests = self.0.last().into_iter().flat_map(|(_, tests)| tests).rev();
        let key = tests.find_map(|test| match test {
            Test::Id(key) | Test::Class(key) | Test::Name(key) => Some(key.as_str()),
            _ => None,
        });
        key.unwrap_or_default()
    }
}

impl Test {
    fn take(css: &mut &str) -> Option<Self> {
        let mut chars = css.chars();
        let first = chars.next()?;
        if !"*#.[:".contains(first) {
            return Some(take_name(css)).filter(|name| !name.is_empty()).map(Self::Name);
        }
        *css = chars.as_str();
        match first {
            '*' => Some(Self::Always),
            '#' => Some(Self::Id(take_name(css))),
            '.' => Some(Self::Class(take_name(css))),
            '[' => {
                let mut inner;
                (inner, *css) = cut(css.trim_start(), b"]");
                let name = take_name(&mut inner);
                let value =
                    inner.split_once('=').map_or("", |(_, value)| value.trim().trim_end_matches(" i"));
                let operator = inner.trim_start().chars().next();
                Some(Self::Attribute { name, operator, value: value.trim_matches(['"', '\'']).to_owned() })
            }
            _ => {
                let (name, mut arguments) = (take_name(css), "");
                if let Some(rest) = css.strip_prefix('(') {
                    (arguments, *css) = cut(rest, b")");
                }
                Self::pseudo_class(&name, arguments)
            }
        }
    }

    fn pseudo_class(name: &str, arguments: &str) -> Option<Self> {
        let (from_end, of_type) = (name.contains("last"), name.ends_with("type"));
        Some(match name {
            "root" => Self::Name("html".to_owned()),
            "link" | "any-link" => Self::Name("a".to_owned()),
            "lang" | "defined" => Self::Always,
            "not" | "is" | "where" => Self::AnyOf {
                selectors: split(arguments, b",").filter_map(Selector::parse).collect(),
                negated: name == "not",
            },
            "first-child" | "last-child" | "first-of-type" | "last-of-type" => {
                Self::Position { step: 0, first: 1, from_end, of_type }
            }
            "nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type" => {
                let formula = arguments.replace(' ', "").replace("odd", "2n+1").replace("even", "2n");
                let (step, first) = formula.split_once('n').unwrap_or(("0", &formula));
                let step: i32 = step.parse().unwrap_or(if step == "-" { -1 } else { 1 });
                let first: i32 = if first.is_empty() { 0 } else { first.parse().ok()? };
                Self::Position { step: step.into(), first: first.into(), from_end, of_type }
            }
            _ => Self::Never,
        })
    }
}

/// Matches selectors until its steps are used up; after that nothing matches.
pub struct Matcher<'a> {
    tree: &'a Tree,
    /// Each node's index among its parent's children.
    indices: Vec<usize>,
    steps_left: Cell<usize>,
}

impl<'a> Matcher<'a> {
    pub fn new(tree: &'a Tree, steps: usize) -> Self {
        let mut indices = vec![0; tree.nodes.len()];
        for (index, &child) in tree.nodes.iter().flat_map(|node| node.children.iter().enumerate()) {
            indices[child] = index;
        }
        Self { tree, indices, steps_left: Cell::new(steps) }
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps_left.get() == 0
    }

    /// Uses up `steps`, and tells whether any are left.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps_left.update(|left| left.saturating_sub(steps));
        !self.is_exhausted()
    }

    pub fn matches(&self, selector: &Selector, id: NodeId) -> bool {
        self.matches_compounds(&selector.0, id)
    }

    fn matches_compounds(&self, compounds: &[(Combinator, Vec<Test>)], id: NodeId) -> bool {
        let (Some(((combinator, tests), before)), Some(element)) =
            (compounds.split_last(), self.tree.element(id))
        else {
            return false;
        };
        if !tests.iter().all(|test| self.spend(1) && self.passes(test, id, element)) {
            return false;
        }
        let matches_before = |other| self.matches_compounds(before, other);
        let parent = |&id: &NodeId| self.tree.nodes[id].parent.filter(|_| !self.is_exhausted());
        match combinator {
            _ if before.is_empty() => true,
            Combinator::Child => parent(&id).is_some_and(matches_before),
            Combinator::Descendant => std::iter::successors(parent(&id), parent).any(matches_before),
            Combinator::NextSibling => self.siblings(id, false).next().is_some_and(matches_before),
            Combinator::LaterSibling => self.siblings(id, false).any(matches_before),
        }
    }

    /// The elements before or after `id`, nearest first.
    fn siblings(&self, id: NodeId, after: bool) -> impl Iterator<Item = NodeId> {
        let all = self.tree.nodes[id].parent.map_or(&[][..], |parent| &self.tree.nodes[parent].children);
        let step = move |&at: &usize| at.checked_add_signed(if after { 1 } else { -1 });
        std::iter::successors(step(&self.indices[id]), step)
            .map_while(move |at| all.get(at).copied().filter(|_| self.spend(1)))
            .filter(|&sibling| self.tree.element(sibling).is_some())
    }

    fn passes(&self, test: &Test, id: NodeId, element: &Element) -> bool {
        match test {
            Test::Always => true,
            Test::Never => false,
            Test::Name(name) => name.eq_ignore_ascii_case(&element.name),
            Test::Id(wanted) => element.attribute("id").is_some_and(|id| id.eq_ignore_ascii_case(wanted)),
            Test::Class(wanted) => element.classes().any(|class| class.eq_ignore_ascii_case(wanted)),
            Test::Attribute { name, operator, value } => element.attribute(name).is_some_and(|actual| {
                let actual = actual.to_ascii_lowercase();
                match operator {
                    None => true,
                    Some('~') => actual.split_ascii_whitespace().any(|word| word == value),
                    Some('^' | '|') => actual.starts_with(value),
                    Some('$') => actual.ends_with(value),
                    Some('*') => actual.contains(value),
                    Some(_) => actual == *value,
                }
            }),
            Test::AnyOf { selectors, negated } => {
                *negated != selectors.iter().any(|selector| self.matches(selector, id))
            }
            &Test::Position { step, first, from_end, of_type } => {
                let counts = |&other: &NodeId| {
                    !of_type || self.tree.element(other).is_some_and(|other| other.name == element.name)
                };
                // A fixed position is settled without counting every sibling.
                let enough = if step == 0 { first.max(0) as usize } else { usize::MAX };
                let offset =
                    self.siblings(id, from_end).filter(counts).take(enough).count() as i64 + 1 - first;
                offset == 0 || (step != 0 && offset % step == 0 && offset / step > 0)
            }
        }
    }
}
