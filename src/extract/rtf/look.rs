//! The formatting that decides whether RTF text shows.

use crate::exhibit::{Appearance, Colour};

/// Word's largest page is 22 inches, and no margin is wider than two.
const ON_PAGE_TWIPS: std::ops::Range<i32> = -4 * 1440..22 * 1440;

/// Formatting that a group inherits. Colours are indices into the [`Palette`].
#[derive(Clone, Copy, Default)]
pub struct Look {
    character: Character,
    paragraph_shading: i32,
    paragraph_off_page: bool,
    pub in_table: bool,
    pub shape_fill: Option<Colour>,
    pub shape_off_page: bool,
    pub shape_hidden: bool,
}

/// What `\plain` resets.
#[derive(Clone, Copy, Default)]
struct Character {
    colour: i32,
    shading: i32,
    highlight: i32,
    half_points: Option<i32>,
    width_percent: Option<i32>,
    vanished: bool,
    deleted: bool,
}

impl Look {
    pub fn apply(&mut self, name: &str, parameter: Option<i32>) {
        let (character, number, is_on) = (&mut self.character, parameter.unwrap_or(0), parameter != Some(0));
        match name {
            "plain" => *character = Character::default(),
            "cf" => character.colour = number,
            "cb" | "chcbpat" => character.shading = number,
            "highlight" => character.highlight = number,
            "fs" => character.half_points = parameter,
            "charscalex" => character.width_percent = parameter.filter(|&percent| percent > 0),
            "v" => character.vanished = is_on,
            "deleted" => character.deleted = is_on,
            "pard" => (self.paragraph_shading, self.paragraph_off_page, self.in_table) = (0, false, false),
            "cbpat" => self.paragraph_shading = number,
            "intbl" => self.in_table = true,
            "li" | "posx" | "posy" | "posnegx" | "posnegy" => {
                self.paragraph_off_page |= !ON_PAGE_TWIPS.contains(&number);
            }
            "shpleft" | "shptop" => self.shape_off_page |= !ON_PAGE_TWIPS.contains(&number),
            _ => {}
        }
    }

    pub fn is_deleted(&self) -> bool {
        self.character.deleted
    }

    /// `cell_shading` is that of the table cell which the text would be in.
    pub fn appearance(&self, palette: &Palette, cell_shading: i32) -> Appearance {
        let Character { colour, shading, highlight, half_points, width_percent, vanished, .. } =
            self.character;
        let layers =
            [highlight, shading, self.paragraph_shading, if self.in_table { cell_shading } else { 0 }];
        let shaded = layers.into_iter().filter(|&index| index > 0).find_map(|index| palette.colour(index));
        let off_page = self.paragraph_off_page || self.shape_off_page;
        Appearance {
            colour: palette.colour(colour),
            background: shaded.or(self.shape_fill).or(palette.page).or(Some(Colour::WHITE)),
            size_pt: half_points.map(|size| size as f32 / 2.0),
            width_scale: width_percent.map_or(1.0, |percent| percent as f32 / 100.0),
            hidden_by: ((vanished || self.shape_hidden).then_some("marked as hidden"))
                .or(off_page.then_some("off the page")),
            ..Appearance::default()
        }
    }
}

/// The document's colour table. An entry without components is the automatic colour.
#[derive(Default)]
pub struct Palette {
    colours: Vec<Option<Colour>>,
    pending: Option<Colour>,
    pub page: Option<Colour>,
}

impl Palette {
    pub fn set_component(&mut self, channel: usize, value: i32) {
        self.pending.get_or_insert(Colour::BLACK).0[channel] = value as u8;
    }

    pub fn end_entry(&mut self) {
        self.colours.push(self.pending.take());
    }

    fn colour(&self, index: i32) -> Option<Colour> {
        *self.colours.get(usize::try_from(index).ok()?)?
    }
}

/// The shading of the cells in the table row that is being read.
#[derive(Default)]
pub struct Row {
    shadings: Vec<i32>,
    pending: i32,
    cell: usize,
}

impl Row {
    pub fn apply(&mut self, name: &str, parameter: Option<i32>) {
        match name {
            "trowd" => self.shadings.clear(),
            "clcbpat" | "clcbpatraw" => self.pending = parameter.unwrap_or(0),
            "cellx" => self.shadings.push(std::mem::take(&mut self.pending)),
            "cell" => self.cell += 1,
            "row" => self.cell = 0,
            _ => {}
        }
    }

    pub fn shading(&self) -> i32 {
        self.shadings.get(self.cell).copied().unwrap_or(0)
    }
}
