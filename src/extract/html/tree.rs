//! Builds the element tree as a browser would, in time linear in the page.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use html5ever::buffer_queue::BufferQueue;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeBuilder, TreeBuilderOpts, TreeSink};
use html5ever::{Attribute, ExpandedName, LocalName, QualName, TokenizerResult, ns};

use crate::exhibit::limits::HTML_DEPTH;

pub type NodeId = usize;

pub const ROOT: NodeId = 0;

pub struct Tree {
    pub nodes: Vec<Node>,
    /// Whether elements were left out, or made siblings, because they nest too deep.
    pub flattened: bool,
    /// Whether the page ends inside a tag, which the tokenizer then drops.
    pub is_cut_off: bool,
}

pub struct Node {
    pub content: Content,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    depth: usize,
}

pub enum Content {
    Element(Element),
    Text(StrTendril),
    Comment(StrTendril),
}

pub struct Element {
    pub name: LocalName,
    pub is_svg: bool,
    pub attributes: Vec<Attribute>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| &*attribute.name.local == name).map(|found| &*found.value)
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }
}

impl Tree {
    pub fn parse(html: &str) -> Self {
        // Without scripting, what `noscript` holds is parsed as markup.
        let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
        let sink = Sink::default();
        sink.create(Content::Comment(StrTendril::new()));
        let guard = DepthGuard {
            builder: TreeBuilder::new(sink, options),
            is_xml: html.trim_start().starts_with("<?xml"),
            most_nodes: html.len() + HTML_DEPTH,
            too_deep: Cell::new(None),
            flattened: Cell::new(false),
            is_cut_off: Cell::new(false),
        };
        let tokenizer = Tokenizer::new(guard, Default::default());
        let input = BufferQueue::default();
        input.push_back(html.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        tokenizer.end();
        let DepthGuard { builder, flattened, is_cut_off, .. } = tokenizer.sink;
        Self { nodes: builder.sink.nodes.take(), flattened: flattened.get(), is_cut_off: is_cut_off.get() }
    }

    pub fn element(&self, id: NodeId) -> Option<&Element> {
        match &self.nodes[id].content {
            Content::Element(element) => Some(element),
            _ => None,
        }
    }

    pub fn elements(&self) -> impl Iterator<Item = (NodeId, &Element)> {
        (0..self.nodes.len()).filter_map(|id| Some((id, self.element(id)?)))
    }

    /// The text directly inside an element.
    pub fn own_text(&self, id: NodeId) -> String {
        (self.nodes[id].children.iter())
            .filter_map(|&child| match &self.nodes[child].content {
                Content::Text(text) => Some(&**text),
                _ => None,
            })
            .collect()
    }
}

/// The tree builder searches its open elements at every tag, which is quadratic in the nesting. This
/// closes an element that lies too deep before the next one opens.
struct DepthGuard {
    builder: TreeBuilder<Handle, Sink>,
    /// In XHTML `<script/>` is empty; in HTML it would swallow the rest of the page.
    is_xml: bool,
    /// Unclosed formatting tags are copied into every later paragraph, which can make a page yield far
    /// more nodes than it has bytes. From here on, no more elements are opened.
    most_nodes: usize,
    too_deep: Cell<Option<LocalName>>,
    flattened: Cell<bool>,
    is_cut_off: Cell<bool>,
}

impl DepthGuard {
    fn close(&self, name: LocalName, line: u64) {
        let (kind, attrs) = (TagKind::EndTag, Vec::new());
        let end = Tag { kind, name, self_closing: false, attrs, had_duplicate_attributes: false };
        let _ = self.builder.process_token(Token::TagToken(end), line);
    }
}

impl TokenSink for DepthGuard {
    type Handle = Handle;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<Handle> {
        if let Token::ParseError(error) = &token
            && let Some(state) = error.strip_prefix("Saw EOF in state ")
        {
            self.is_cut_off.update(|is_cut_off| {
                is_cut_off || ["Attribute", "TagName", "SelfClosing"].iter().any(|part| state.contains(part))
            });
        }
        let Token::TagToken(Tag { kind: TagKind::StartTag, name, self_closing, .. }) = &token else {
            return self.builder.process_token(token, line);
        };
        if self.builder.sink.nodes.borrow().len() > self.most_nodes {
            self.flattened.set(true);
            return self.builder.process_token(Token::CharacterTokens(" ".into()), line);
        }
        let (name, is_empty) = (name.clone(), *self_closing && self.is_xml);
        if let Some(open) = self.too_deep.take() {
            self.flattened.set(true);
            self.close(open, line);
        }
        let result = self.builder.process_token(token, line);
        if is_empty && matches!(result, TokenSinkResult::RawData(_)) {
            self.close(name, line);
            return TokenSinkResult::Continue;
        }
        if self.builder.sink.nodes.borrow().last().is_some_and(|node| node.depth > HTML_DEPTH) {
            self.too_deep.set(Some(name));
        }
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[derive(Clone)]
struct Handle {
    id: NodeId,
    name: Option<Rc<QualName>>,
}

#[derive(Default)]
struct Sink {
    nodes: RefCell<Vec<Node>>,
}

impl Sink {
    fn create(&self, content: Content) -> Handle {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(Node { content, parent: None, children: Vec::new(), depth: 0 });
        Handle { id: nodes.len() - 1, name: None }
    }

    fn insert(&self, parent: NodeId, at: usize, child: NodeOrText<Handle>) {
        let child = match child {
            NodeOrText::AppendNode(node) => node.id,
            NodeOrText::AppendText(text) => {
                let mut nodes = self.nodes.borrow_mut();
                if let Some(&before) = nodes[parent].children[..at].last()
                    && let Content::Text(earlier) = &mut nodes[before].content
                {
                    return earlier.push_tendril(&text);
                }
                drop(nodes);
                self.create(Content::Text(text)).id
            }
        };
        let mut nodes = self.nodes.borrow_mut();
        nodes[parent].children.insert(at, child);
        nodes[child].parent = Some(parent);
        nodes[child].depth = nodes[parent].depth + 1;
    }

    /// A node's parent, and its index there.
    fn locate(&self, id: NodeId) -> Option<(NodeId, usize)> {
        let nodes = self.nodes.borrow();
        let parent = nodes[id].parent?;
        Some((parent, nodes[parent].children.iter().rposition(|&child| child == id)?))
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = ();
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) {}

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_doctype_to_document(&self, name: StrTendril, public: StrTendril, system: StrTendril) {
        let declaration = format!("[{name} {public} {system}]");
        self.append(&self.get_document(), NodeOrText::AppendNode(self.create_comment(declaration.into())));
    }

    fn get_document(&self) -> Handle {
        Handle { id: ROOT, name: None }
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        target.name.as_ref().expect("the tree builder asks only elements for their name").expanded()
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> Handle {
        let element = Element { name: name.local.clone(), is_svg: name.ns == ns!(svg), attributes };
        Handle { name: Some(Rc::new(name)), ..self.create(Content::Element(element)) }
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        self.create(Content::Comment(text))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle {
        self.create_comment(data)
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        template.clone()
    }

    fn same_node(&self, a: &Handle, b: &Handle) -> bool {
        a.id == b.id
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        let end = self.nodes.borrow()[parent.id].children.len();
        self.insert(parent.id, end, child);
    }

    fn append_based_on_parent_node(&self, element: &Handle, previous: &Handle, child: NodeOrText<Handle>) {
        match self.locate(element.id) {
            Some((parent, at)) => self.insert(parent, at, child),
            None => self.append(previous, child),
        }
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        self.append_based_on_parent_node(sibling, &self.get_document(), child);
    }

    /// A repeated `html` or `body` tag. The first of two like attributes counts, but both are read.
    fn add_attrs_if_missing(&self, target: &Handle, attributes: Vec<Attribute>) {
        if let Content::Element(element) = &mut self.nodes.borrow_mut()[target.id].content {
            element.attributes.extend(attributes);
        }
    }

    fn remove_from_parent(&self, target: &Handle) {
        if let Some((parent, at)) = self.locate(target.id) {
            let mut nodes = self.nodes.borrow_mut();
            nodes[parent].children.remove(at);
            nodes[target.id].parent = None;
        }
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        let children = std::mem::take(&mut self.nodes.borrow_mut()[node.id].children);
        for id in children {
            self.append(new_parent, NodeOrText::AppendNode(Handle { id, name: None }));
        }
    }
}
