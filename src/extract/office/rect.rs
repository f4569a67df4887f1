//! Areas on a page or a slide.

/// An area in points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub fn sized([width, height]: [f32; 2]) -> Self {
        Self { left: 0.0, top: 0.0, width, height }
    }

    pub fn scaled(self, factor: f32) -> Self {
        self.fitted(Self::sized([1.0; 2]), Self::sized([factor; 2]))
    }

    /// The share of this area that lies within `other`.
    pub fn share_within(self, other: Self) -> f32 {
        let overlap = |start: f32, length: f32, other_start: f32, other_length: f32| {
            let length = length.max(1.0);
            ((start + length).min(other_start + other_length) - start.max(other_start)).max(0.0) / length
        };
        overlap(self.left, self.width, other.left, other.width)
            * overlap(self.top, self.height, other.top, other.height)
    }

    /// Where this area lands when the coordinates `inner` of its group are fitted to `outer`.
    pub fn fitted(self, inner: Self, outer: Self) -> Self {
        let ratio = |outer: f32, inner: f32| if inner > 0.0 { outer / inner } else { 1.0 };
        let (x, y) = (ratio(outer.width, inner.width), ratio(outer.height, inner.height));
        Self {
            left: outer.left + (self.left - inner.left) * x,
            top: outer.top + (self.top - inner.top) * y,
            width: self.width * x,
            height: self.height * y,
        }
    }

    /// The area after a turn about its centre, to the nearest quarter.
    pub fn turned(self, degrees: f32) -> Self {
        if !(45.0..135.0).contains(&degrees.rem_euclid(180.0)) {
            return self;
        }
        let shift = (self.width - self.height) / 2.0;
        Self { left: self.left + shift, top: self.top - shift, width: self.height, height: self.width }
    }
}
