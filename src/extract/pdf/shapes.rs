//! What a page paints besides text, indexed by position.

use hayro_interpret::FillRule;
use hayro_interpret::kurbo::{BezPath, Point, Rect, Shape as _};

use crate::exhibit::Colour;

const GRID_SIDE: usize = 32;
/// A cell lists no more shapes than this, which keeps the work for each word constant.
const SHAPES_PER_CELL: usize = 48;

pub enum Fill {
    /// One colour, inside `outline` or else over all the bounds.
    Flat {
        colour: Colour,
        opacity: f32,
        outline: Option<(BezPath, FillRule)>,
    },
    Picture {
        opaque: bool,
    },
    /// A gradient, pattern, mask, blend or long path: only pixels can tell how it looks.
    Intricate,
}

pub struct Shape {
    pub bounds: Rect,
    pub fill: Fill,
}

/// How much of an area a shape paints.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Misses,
    Part,
    Whole,
}

impl Shape {
    /// Judged by the area's centre and corners.
    pub fn reach(&self, area: Rect) -> Reach {
        let corners = [(area.x0, area.y0), (area.x1, area.y0), (area.x0, area.y1), (area.x1, area.y1)];
        if !self.paints(area.center()) {
            Reach::Misses
        } else if corners.into_iter().all(|corner| self.paints(corner.into())) {
            Reach::Whole
        } else {
            Reach::Part
        }
    }

    fn paints(&self, point: Point) -> bool {
        self.bounds.contains(point)
            && match &self.fill {
                Fill::Flat { outline: Some((path, FillRule::NonZero)), .. } => path.winding(point) != 0,
                Fill::Flat { outline: Some((path, FillRule::EvenOdd)), .. } => path.winding(point) % 2 != 0,
                _ => true,
            }
    }
}

/// A page's shapes in painting order.
pub struct Shapes {
    page: Rect,
    all: Vec<Shape>,
    /// For each cell of a grid over the page, the shapes that touch it. Empty until there is one.
    cells: Vec<Vec<u32>>,
}

impl Shapes {
    pub fn new(page: Rect) -> Self {
        Self { page, all: Vec::new(), cells: Vec::new() }
    }

    pub fn all(&self) -> &[Shape] {
        &self.all
    }

    pub fn push(&mut self, shape: Shape) {
        self.cells.resize(GRID_SIDE * GRID_SIDE, Vec::new());
        let (left, top) = self.cell_of(shape.bounds.origin());
        let (right, bottom) = self.cell_of(Point::new(shape.bounds.x1, shape.bounds.y1));
        let is_solid = matches!(shape.fill, Fill::Flat { opacity: 1.0, outline: None, .. });
        for row in top..=bottom {
            for column in left..=right {
                let cell = &mut self.cells[row * GRID_SIDE + column];
                // Nothing shows through a solid box, so a full cell that it covers can start afresh.
                if is_solid
                    && cell.len() == SHAPES_PER_CELL
                    && left < column
                    && column < right
                    && top < row
                    && row < bottom
                {
                    cell.clear();
                }
                if cell.len() < SHAPES_PER_CELL {
                    cell.push(self.all.len() as u32);
                }
            }
        }
        self.all.push(shape);
    }

    /// The shapes near a point, each with its rank in painting order.
    pub fn near(&self, point: Point) -> impl Iterator<Item = (usize, &Shape)> {
        self.cell_at(point).iter().map(|&rank| (rank as usize, &self.all[rank as usize]))
    }

    /// Whether more shapes lie near a point than [`Self::near`] lists.
    pub fn is_crowded(&self, point: Point) -> bool {
        self.cell_at(point).len() == SHAPES_PER_CELL
    }

    pub fn pictures(&self) -> impl Iterator<Item = Rect> {
        self.all.iter().filter(|shape| matches!(shape.fill, Fill::Picture { .. })).map(|shape| shape.bounds)
    }

    /// The pictures' area as a share of the page's. Scanners often store a page in strips.
    pub fn picture_share(&self) -> f64 {
        self.pictures().map(|bounds| bounds.area()).sum::<f64>() / self.page.area()
    }

    /// The area that a pattern or a mask may have had a part in.
    pub fn textured_area(&self) -> f64 {
        let textured = self.all.iter().filter(|shape| !matches!(shape.fill, Fill::Flat { .. }));
        textured.map(|shape| shape.bounds.area()).sum()
    }

    fn cell_at(&self, point: Point) -> &[u32] {
        let (column, row) = self.cell_of(point);
        self.cells.get(row * GRID_SIDE + column).map_or(&[], Vec::as_slice)
    }

    fn cell_of(&self, point: Point) -> (usize, usize) {
        let step = |at: f64, side: f64| ((at / side * GRID_SIDE as f64) as usize).min(GRID_SIDE - 1);
        (step(point.x, self.page.width()), step(point.y, self.page.height()))
    }
}
