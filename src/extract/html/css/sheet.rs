//! Gathers a page's style sheets, and gives each element the declarations that reach it.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::selector::{Matcher, Selector};
use super::style::{Declared, Style, affects_visibility};
use super::syntax::{Declaration, cut, declarations, find_outside, normalise, split, terms};
use super::value::media_applies;
use crate::exhibit::limits::CSS_STEPS_PER_NODE;
use crate::extract::embedded::data_of;
use crate::extract::html::tree::{Element, NodeId, Tree};

/// Lets a short page carry a whole framework's style sheet.
const FEWEST_NODES_COUNTED: usize = 1_000;
/// Substituted variables can double a value at each step. No colour or length is this long.
const LONGEST_VARIABLE_BYTES: usize = 256;
/// A nested rule repeats the selectors around it, which can double them at each step.
const LONGEST_NESTED_SELECTOR_BYTES: usize = 512;

struct Rule {
    selector: Selector,
    /// Specificity, then source order.
    rank: (u64, usize),
    declarations: Rc<[Declaration]>,
}

pub struct Cascade<'a> {
    /// By [`Selector::key`], so that an element is tried against few of them.
    rules: FxHashMap<String, Vec<Rule>>,
    rule_count: usize,
    /// The last frame of each animation, by its name.
    endings: FxHashMap<String, Vec<Declaration>>,
    tree: &'a Tree,
    matcher: Matcher<'a>,
    /// Custom properties, as last set by an element in document order.
    variables: FxHashMap<String, String>,
}

impl<'a> Cascade<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let steps = tree.nodes.len().max(FEWEST_NODES_COUNTED).saturating_mul(CSS_STEPS_PER_NODE);
        let matcher = Matcher::new(tree, steps);
        let (rules, endings, variables) = Default::default();
        let mut cascade = Self { rules, rule_count: 0, endings, tree, matcher, variables };
        for (id, element) in tree.elements() {
            let css = match &*element.name {
                "style" => Some(tree.own_text(id).to_string()),
                "link" => (element.attribute("href").and_then(data_of))
                    .map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
                _ => None,
            };
            if let Some(css) = css
                && media_applies(&normalise(element.attribute("media").unwrap_or_default()))
            {
                cascade.add_sheet(&normalise(&css));
            }
        }
        cascade
    }

    /// Whether the rules were too many to try on every element.
    pub fn is_exhausted(&self) -> bool {
        self.matcher.is_exhausted()
    }

    fn add_sheet(&mut self, mut css: &str) {
        while let Some(at) = find_outside(css, b"{};") {
            let prelude = css[..at].trim().trim_start_matches("<!--").trim_start_matches("-->");
            let prelude = prelude.trim_start_matches("<![cdata[").trim_start();
            let opens_block = css[at..].starts_with('{');
            css = &css[at + 1..];
            // The rules inside a group that applies are read as if they stood outside it.
            if opens_block && !is_applying_group(prelude) {
                let block;
                (block, css) = cut(css, b"}");
                match prelude.split_once("keyframes ").filter(|_| prelude.starts_with('@')) {
                    Some((_, name)) => _ = self.endings.insert(name.trim().to_owned(), last_frame(block)),
                    None => self.add_rule(prelude, block),
                }
            }
        }
    }

    /// Adds a rule and those nested in it.
    fn add_rule(&mut self, selectors: &str, mut block: &str) {
        while let Some(at) = find_outside(block, b"{") {
            let (own, prelude) = block[..at].rsplit_once(';').unwrap_or(("", &block[..at]));
            self.add_declarations(selectors, own);
            let inner;
            (inner, block) = cut(&block[at + 1..], b"}");
            if let Some(nested) = nested_selectors(selectors, prelude.trim()) {
                self.add_rule(&nested, inner);
            }
        }
        self.add_declarations(selectors, block);
    }

    fn add_declarations(&mut self, selectors: &str, block: &str) {
        let declarations: Rc<[_]> = declarations(block).filter(is_relevant).collect();
        if declarations.is_empty() {
            return;
        }
        for selector in split(selectors, b",").filter_map(Selector::parse) {
            self.rule_count += 1;
            let rank = (selector.specificity(), self.rule_count);
            let rules = self.rules.entry(selector.key().to_owned()).or_default();
            rules.push(Rule { selector, rank, declarations: declarations.clone() });
        }
    }

    /// The style of an element inside `parent`. Elements must be given in document order.
    pub fn style_of(&mut self, id: NodeId, element: &Element, parent: &Style) -> Style {
        let keys = ["", &*element.name].into_iter().chain(element.attribute("id")).chain(element.classes());
        let mut rules: Vec<&Rule> = (keys.filter(|_| !self.rules.is_empty()))
            .filter_map(|key| self.rules.get(&key.to_ascii_lowercase()))
            .flatten()
            .take_while(|_| !self.matcher.is_exhausted())
            .filter(|rule| {
                self.matcher.matches(&rule.selector, id) && self.matcher.spend(rule.declarations.len())
            })
            .collect();
        rules.sort_unstable_by_key(|rule| rule.rank);
        let inline: Vec<_> =
            declarations(&normalise(element.attribute("style").unwrap_or_default())).collect();
        let mut cascaded: Vec<_> = rules.iter().flat_map(|rule| &*rule.declarations).chain(&inline).collect();
        let animation: Vec<&str> = (cascaded.iter().filter(|found| is_animation(found)))
            .flat_map(|&found| terms(&found.value))
            .collect();
        if animation.iter().any(|&term| matches!(term, "forwards" | "both")) {
            let ending = animation.iter().rev().find_map(|&name| self.endings.get(name));
            cascaded.extend(ending.filter(|ending| self.matcher.spend(ending.len())).into_iter().flatten());
        }
        cascaded.sort_by_key(|declaration| declaration.important);

        for Declaration { property, value, .. } in cascaded.iter().filter(|found| is_variable(found)) {
            let value = substitute(value, &self.variables).into_owned();
            if value.len() <= LONGEST_VARIABLE_BYTES {
                self.variables.insert(property.clone(), value);
            }
        }
        let mut declared = Declared::by_markup(element, parent);
        if &*element.name == "svg" && has_shapes(self.tree, id) {
            declared.set("background-image", "url(drawing)");
        }
        for Declaration { property, value, .. } in cascaded {
            declared.set(property, &substitute(value, &self.variables));
        }
        declared.into_style()
    }
}

/// Whether `prelude` opens a group of rules that hold on a desktop screen.
fn is_applying_group(prelude: &str) -> bool {
    prelude.strip_prefix("@media").is_some_and(media_applies)
        || prelude.starts_with("@layer")
        || (prelude.starts_with("@supports") && !prelude.contains("not"))
}

/// What a rule that opens with `prelude` inside the rule for `outer` selects.
fn nested_selectors(outer: &str, prelude: &str) -> Option<String> {
    if outer.len().max(prelude.len()) > LONGEST_NESTED_SELECTOR_BYTES || outer.starts_with('@') {
        return None;
    }
    let outer = format!(":is({outer})");
    if prelude.starts_with('@') {
        return is_applying_group(prelude).then_some(outer);
    }
    let within = |inner: &str| {
        if inner.contains('&') { inner.replace('&', &outer) } else { format!("{outer} {inner}") }
    };
    Some(split(prelude, b",").map(within).collect::<Vec<_>>().join(","))
}

fn last_frame(keyframes: &str) -> Vec<Declaration> {
    (keyframes.split('}').filter_map(|frame| frame.split_once('{')))
        .filter(|(times, _)| terms(times).any(|time| matches!(time, "to" | "100%")))
        .flat_map(|(_, block)| declarations(block))
        .collect()
}

/// Whether a drawing paints anything but text, which may then lie behind the text.
fn has_shapes(tree: &Tree, drawing: NodeId) -> bool {
    let mut pending = tree.nodes[drawing].children.clone();
    while let Some(id) = pending.pop() {
        match tree.element(id).map(|element| &*element.name) {
            Some("g") => pending.extend(&tree.nodes[id].children),
            None | Some("text" | "defs" | "style" | "title" | "desc") => {}
            Some(_) => return true,
        }
    }
    false
}

fn is_animation(declaration: &Declaration) -> bool {
    declaration.property.trim_start_matches("-webkit-").starts_with("animation")
}

fn is_variable(declaration: &Declaration) -> bool {
    declaration.property.starts_with("--")
}

fn is_relevant(declaration: &Declaration) -> bool {
    is_variable(declaration) || is_animation(declaration) || affects_visibility(&declaration.property)
}

/// `value` with each `var(--name, fallback)` replaced.
fn substitute<'v>(value: &'v str, variables: &FxHashMap<String, String>) -> Cow<'v, str> {
    let (mut done, mut rest) = (String::new(), value);
    while let Some((before, after)) = rest.split_once("var(") {
        let arguments;
        (arguments, rest) = cut(after, b")");
        let (name, fallback) = cut(arguments, b",");
        done.extend([before, variables.get(name.trim()).map_or(fallback.trim(), String::as_str)]);
    }
    if rest.len() == value.len() { value.into() } else { (done + rest).into() }
}
