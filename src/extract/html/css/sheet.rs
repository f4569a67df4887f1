//! Gathers a page's style sheets, and gives each element the declarations that reach it.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::selector::{Matcher, Selector};
use super::style::{Declared, Style, affects_visibility};
use super::syntax::{Declaration, cut, declarations, find_outside, normalise, split};
use super::value::media_applies;
use crate::exhibit::limits::CSS_STEPS_PER_NODE;
use crate::extract::html::tree::{Element, NodeId, Tree};

/// Lets a short page carry a whole framework's style sheet.
const FEWEST_NODES_COUNTED: usize = 1_000;
/// Substituted variables can double a value at each step. No colour or length is this long.
const LONGEST_VARIABLE_BYTES: usize = 256;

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
    matcher: Matcher<'a>,
    /// Custom properties, as last set by an element in document order.
    variables: FxHashMap<String, String>,
}

impl<'a> Cascade<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let steps = tree.nodes.len().max(FEWEST_NODES_COUNTED).saturating_mul(CSS_STEPS_PER_NODE);
        let matcher = Matcher::new(tree, steps);
        let mut cascade =
            Self { rules: FxHashMap::default(), rule_count: 0, matcher, variables: FxHashMap::default() };
        for (id, element) in tree.elements().filter(|(_, element)| &*element.name == "style") {
            if media_applies(&normalise(element.attribute("media").unwrap_or_default())) {
                cascade.add_sheet(&normalise(&tree.own_text(id)));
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
            let is_applying_group = prelude.strip_prefix("@media").is_some_and(media_applies)
                || prelude.starts_with("@layer")
                || (prelude.starts_with("@supports") && !prelude.contains("not"));
            if opens_block && !is_applying_group {
                let block;
                (block, css) = cut(css, b"}");
                self.add_rule(prelude, block);
            }
        }
    }

    fn add_rule(&mut self, selectors: &str, block: &str) {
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
        cascaded.sort_by_key(|declaration| declaration.important);

        for Declaration { property, value, .. } in cascaded.iter().filter(|found| is_variable(found)) {
            let value = substitute(value, &self.variables).into_owned();
            if value.len() <= LONGEST_VARIABLE_BYTES {
                self.variables.insert(property.clone(), value);
            }
        }
        let mut declared = Declared::by_markup(element, parent);
        for Declaration { property, value, .. } in cascaded {
            declared.set(property, &substitute(value, &self.variables));
        }
        declared.into_style()
    }
}

fn is_variable(declaration: &Declaration) -> bool {
    declaration.property.starts_with("--")
}

fn is_relevant(declaration: &Declaration) -> bool {
    is_variable(declaration) || affects_visibility(&declaration.property)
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
