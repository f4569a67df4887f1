//! DrawingML shapes and their text, on slides and on sheets.

use rustc_hash::FxHashSet;

use super::theme::{PER_DEGREE, Theme, WHOLE};
use crate::exhibit::Appearance;
use crate::extract::office::inherit::{Inherit, properties};
use crate::extract::office::paint::{Paint, points, share, width_scale};
use crate::extract::office::rect::Rect;
use crate::extract::office::slide::{HIDDEN_SHAPE, Run, Shape};
use crate::extract::office::tree::Node;

/// The English Metric Unit, in points.
pub const EMU: f32 = 1.0 / 12_700.0;
const LEVELS: [&str; 9] =
    ["lvl1pPr", "lvl2pPr", "lvl3pPr", "lvl4pPr", "lvl5pPr", "lvl6pPr", "lvl7pPr", "lvl8pPr", "lvl9pPr"];

properties! {
    struct TextFormat {
        ink: Paint,
        outline: Paint,
        highlight: Paint,
        size_pt: f32,
        spacing_pt: f32,
    }
}

/// Reads the shapes of one part.
pub struct Drawing<'a> {
    theme: &'a Theme,
    /// The layout and the master, whose placeholders lend their place and format.
    templates: Vec<Node<'a>>,
    /// Whether this is a template, whose placeholders hold prompts that no slide shows.
    is_template: bool,
    background: Paint,
    animated: FxHashSet<&'a str>,
    pub shapes: Vec<Shape>,
    /// Each picture's `blip` with its area.
    pub pictures: Vec<(Node<'a>, Rect)>,
}

/// What the enclosing groups do to a shape.
#[derive(Clone, Copy)]
struct Group {
    inner: Rect,
    outer: Rect,
    hidden: bool,
    animated: bool,
}

impl<'a> Drawing<'a> {
    pub fn read(part: Node<'a>, theme: &'a Theme, templates: Vec<Node<'a>>, background: Paint) -> Self {
        let targets = part.child("timing").into_iter().flat_map(|timing| timing.find_all("spTgt"));
        let mut drawing = Self {
            theme,
            templates,
            is_template: matches!(part.name(), "sldMaster" | "sldLayout"),
            background,
            animated: targets.filter_map(|target| target.attr("spid")).collect(),
            shapes: Vec::new(),
            pictures: Vec::new(),
        };
        let unit = Rect::sized([1.0; 2]);
        drawing.walk(part, Group { inner: unit, outer: unit, hidden: false, animated: false });
        drawing
    }

    fn walk(&mut self, parent: Node<'a>, group: Group) {
        for node in parent.children() {
            match node.name() {
                "sp" | "cxnSp" | "pic" | "graphicFrame" => self.shape(node, self.enter(node, group)),
                "grpSp" => {
                    let transform = node.at(&["grpSpPr", "xfrm"]);
                    let area = |names| transform.and_then(|transform| rect(transform, names));
                    let mut inside = self.enter(node, group);
                    if let (Some(outer), Some(inner)) = (area(["off", "ext"]), area(["chOff", "chExt"])) {
                        (inside.inner, inside.outer) = (inner, outer.fitted(group.inner, group.outer));
                    }
                    self.walk(node, inside);
                }
                "Fallback" | "timing" => {}
                _ => self.walk(node, group),
            }
        }
    }

    fn enter(&self, shape: Node, group: Group) -> Group {
        let Some(identity) = shape.children().next().and_then(|about| about.child("cNvPr")) else {
            return group;
        };
        Group {
            hidden: group.hidden || identity.is_set("hidden"),
            animated: group.animated || identity.attr("id").is_some_and(|id| self.animated.contains(id)),
            ..group
        }
    }

    fn shape(&mut self, node: Node<'a>, group: Group) {
        let placeholder = placeholder(node);
        if placeholder.is_some() && self.is_template {
            return;
        }
        // The shape itself, then the placeholders that it fills.
        let mut lineage = vec![node];
        for template in &self.templates {
            lineage.extend(lineage.last().and_then(|last| counterpart(*last, *template)));
        }
        let transform = lineage.iter().find_map(|shape| shape.at(&["spPr", "xfrm"]).or(shape.child("xfrm")));
        let area = transform.and_then(|transform| {
            let degrees = transform.number::<f32>("rot").unwrap_or(0.0) / PER_DEGREE;
            Some(rect(transform, ["off", "ext"])?.fitted(group.inner, group.outer).turned(degrees))
        });
        let blip = node.at(&["blipFill", "blip"]);
        self.pictures.extend(blip.zip(area));
        let fill = match blip {
            Some(_) => Some(Paint::Varied),
            None if node.is_set("useBgFill") => Some(Paint::blend([self.background])),
            None => lineage.iter().find_map(|shape| self.theme.shape_fill(*shape)),
        };
        let outline = node.at(&["spPr", "prstGeom"]).and_then(|geometry| geometry.attr("prst"));
        let is_see_through = node.at(&["spPr", "custGeom"]).is_some()
            || blip.is_some_and(|blip| blip.child("alphaModFix").or(blip.child("clrChange")).is_some());
        let body =
            |attribute| lineage.iter().find_map(|shape| shape.at(&["txBody", "bodyPr"])?.attr(attribute));
        let mut shape = Shape {
            area,
            fill: fill.filter(|_| node.name() != "cxnSp").unwrap_or_default(),
            blocks_view: matches!(outline, None | Some("rect" | "roundRect"))
                && !is_see_through
                && !group.animated,
            hidden_by: group.hidden.then_some(HIDDEN_SHAPE),
            text_at_top: node.name() == "sp" && matches!(body("anchor"), None | Some("t")),
            paragraphs: Vec::new(),
        };
        if let Some(body) = node.child("txBody") {
            shape.paragraphs = self.paragraphs(body, Paint::Clear, |level| self.inherited(&lineage, level));
        }
        if let Some(table) = node.at(&["graphic", "graphicData", "tbl"]) {
            shape.paragraphs = self.table(table);
        }
        self.shapes.push(shape);
    }

    fn table(&self, table: Node) -> Vec<Vec<Run>> {
        let settings = table.child("tblPr");
        let style = settings.and_then(|settings| settings.child("tableStyleId"));
        let stresses = |region| style.is_some() && settings.is_some_and(|settings| settings.is_set(region));
        let stresses_edges = ["lastRow", "firstCol", "lastCol"].into_iter().any(stresses);
        let mut paragraphs = Vec::new();
        for (row_number, row) in table.children_named("tr").enumerate() {
            // Built-in table styles are not in the file. They fill the stressed rows and columns strongly.
            let styled = stresses_edges || row_number == 0 && stresses("firstRow");
            for cell in row.children_named("tc") {
                let fill = cell.child("tcPr").and_then(|properties| self.theme.fill(properties));
                let fill = fill.unwrap_or(if styled { Paint::Varied } else { Paint::Clear });
                if let Some(body) = cell.child("txBody") {
                    paragraphs.extend(self.paragraphs(body, fill, |_| TextFormat::default()));
                }
            }
        }
        paragraphs
    }

    /// The format that a shape's text has at an outline level before its runs say otherwise.
    fn inherited(&self, lineage: &[Node], level: &str) -> TextFormat {
        let listed = |list: Option<Node>| self.format(list.and_then(|list| list.at(&[level, "defRPr"])));
        let master_style = match lineage.last().and_then(|shape| placeholder(*shape)).map(role) {
            Some("title") => "titleStyle",
            Some("body") => "bodyStyle",
            _ => "otherStyle",
        };
        let mut format =
            listed(self.templates.last().and_then(|master| master.at(&["txStyles", master_style])));
        for shape in lineage.iter().rev() {
            let font = shape.at(&["style", "fontRef"]).filter(|font| font.children().next().is_some());
            format.ink = font.map(|font| self.theme.colour(font)).or(format.ink);
            format = listed(shape.at(&["txBody", "lstStyle"])).over(format);
        }
        format
    }

    fn paragraphs(&self, body: Node, behind: Paint, inherited: impl Fn(&str) -> TextFormat) -> Vec<Vec<Run>> {
        let shrink = body.at(&["bodyPr", "normAutofit"]).and_then(|fit| share(fit.attr("fontScale")?, WHOLE));
        let read_paragraph = |paragraph: Node| {
            let level = paragraph.child("pPr").and_then(|properties| properties.number::<usize>("lvl"));
            let base = inherited(LEVELS[level.unwrap_or(0).min(LEVELS.len() - 1)]);
            let read_run = |run: Node| {
                let text = match run.name() {
                    "br" => "\n".to_owned(),
                    "pPr" | "endParaRPr" => return None,
                    _ => run.find_all("t").map(Node::take_text).collect(),
                };
                let format = self.format(run.child("rPr")).over(base);
                // A link takes the theme's colour for links, and an outline shows letters that have no fill.
                let is_linked = run.at(&["rPr", "hlinkClick"]).is_some();
                let ink = Paint::blend(format.ink.into_iter().chain(format.outline));
                let ink = if format.outline.is_none() { format.ink.unwrap_or(ink) } else { ink };
                let appearance = Appearance {
                    size_pt: format.size_pt.or(shrink.map(|_| 18.0)).map(|size| size * shrink.unwrap_or(1.0)),
                    width_scale: width_scale(None, format.spacing_pt, format.size_pt),
                    ..if is_linked { Paint::Varied } else { ink }.as_ink()
                };
                Some(Run { text, appearance, highlight: format.highlight.unwrap_or(behind) })
            };
            paragraph.children().filter_map(read_run).collect()
        };
        body.children_named("p").map(read_paragraph).collect()
    }

    fn format(&self, properties: Option<Node>) -> TextFormat {
        let Some(properties) = properties else { return TextFormat::default() };
        let length = |name| points(properties.attr(name)?, 0.01);
        TextFormat {
            ink: self.theme.fill(properties),
            outline: properties
                .child("ln")
                .and_then(|line| self.theme.fill(line))
                .filter(|line| *line != Paint::Clear),
            highlight: properties.child("highlight").map(|highlight| self.theme.colour(highlight)),
            size_pt: length("sz"),
            spacing_pt: length("spc"),
        }
    }
}

/// The area that the two children of `transform` with these names give.
pub fn rect(transform: Node, [offset, extent]: [&str; 2]) -> Option<Rect> {
    let (offset, extent) = (transform.child(offset)?, transform.child(extent)?);
    let [width, height] = size(extent)?;
    Some(Rect { left: points(offset.attr("x")?, EMU)?, top: points(offset.attr("y")?, EMU)?, width, height })
}

pub fn size(extent: Node) -> Option<[f32; 2]> {
    Some([points(extent.attr("cx")?, EMU)?, points(extent.attr("cy")?, EMU)?])
}

fn placeholder(shape: Node) -> Option<Node> {
    shape.children().next()?.at(&["nvPr", "ph"])
}

/// The master's placeholder that one of this type follows.
fn role<'a>(placeholder: Node<'a>) -> &'a str {
    match placeholder.attr("type") {
        Some("title" | "ctrTitle") => "title",
        Some(margin @ ("dt" | "ftr" | "hdr" | "sldNum")) => margin,
        _ => "body",
    }
}

/// The placeholder of `template` that `shape` fills: a layout's by its index, a master's by its role.
fn counterpart<'a>(shape: Node, template: Node<'a>) -> Option<Node<'a>> {
    let own = placeholder(shape)?;
    let shapes = template.at(&["cSld", "spTree"])?;
    let first =
        |fits: &dyn Fn(Node) -> bool| shapes.children().find(|other| placeholder(*other).is_some_and(fits));
    let by_index = own.attr("idx").filter(|_| template.name() == "sldLayout");
    (by_index.and_then(|index| first(&|other| other.attr("idx") == Some(index))))
        .or_else(|| first(&|other| role(other) == role(own)))
}
