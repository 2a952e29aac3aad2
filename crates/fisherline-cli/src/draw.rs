//! Drawing boxes and words on pictures.

use fisherline::detect::Detection;
use fisherline::{Image, Samples, Shape};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

/// Red, green and blue, from 0 to 255.
pub type Colour = [u8; 3];

pub const GREEN: Colour = [0, 214, 120];
pub const AMBER: Colour = [255, 176, 32];
pub const BLACK: Colour = [0; 3];

const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);
const LETTER_HEIGHT: usize = RasterHeight::Size16.val();

/// A rectangle of pixels, which may reach beyond the canvas.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub x: isize,
    pub y: isize,
    pub width: usize,
    pub height: usize,
}

impl Area {
    pub fn of(&Detection { x, y, width, height, .. }: &Detection) -> Self {
        let [x, y, width, height] = [x, y, width, height].map(|value| value.round() as isize);
        Self { x, y, width: width as usize, height: height as usize }
    }
}

/// An 8-bit colour picture to draw on.
#[derive(Clone)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Colour>,
}

impl Canvas {
    pub fn filled(width: usize, height: usize, colour: Colour) -> Self {
        Self { width, height, pixels: vec![colour; width * height] }
    }

    pub fn from_image(image: &Image) -> Self {
        let Shape { width, height, channels } = image.shape();
        let white = match image.samples() {
            // Sensors of 10 to 14 bits would be almost black on a usual scale.
            Samples::U16(values) => {
                let peak = values.iter().fold(255, |peak, &value| u32::from(value).max(peak));
                ((peak + 1).next_power_of_two() - 1) as f32
            }
            _ => image.white(),
        };
        let levels = image.to_8_bits(white);
        let colour = |pixel: &[u8]| [0, 1, 2].map(|channel| pixel[channel % channels]);
        Self { width, height, pixels: levels.chunks(channels).map(colour).collect() }
    }

    pub fn into_image(self) -> Image<'static> {
        let shape = Shape { width: self.width, height: self.height, channels: 3 };
        Image::new(shape, self.pixels.into_flattened()).expect("a canvas has every pixel")
    }

    pub fn whole(&self) -> Area {
        Area { x: 0, y: 0, width: self.width, height: self.height }
    }

    /// Lays the colour and opacity that `brush` gives for each column and row of `area` over it.
    pub fn paint(&mut self, area: Area, mut brush: impl FnMut(usize, usize) -> (Colour, f32)) {
        let visible = |start: isize, length: usize, limit: usize| {
            start.max(0)..start.saturating_add_unsigned(length).min(limit as isize)
        };
        for y in visible(area.y, area.height, self.height) {
            for x in visible(area.x, area.width, self.width) {
                let (colour, opacity) = brush((x - area.x) as usize, (y - area.y) as usize);
                let pixel = &mut self.pixels[y as usize * self.width + x as usize];
                for (old, new) in pixel.iter_mut().zip(colour) {
                    *old =
                        (f32::from(*old) * (1.0 - opacity) + f32::from(new) * opacity + 0.5) as u8;
                }
            }
        }
    }

    pub fn fill(&mut self, area: Area, colour: Colour) {
        self.paint(area, |_, _| (colour, 1.0));
    }

    /// Writes a line of text with its top left corner at `x`, `y`, magnified `zoom` times.
    pub fn write(&mut self, x: isize, y: isize, text: &str, colour: Colour, zoom: usize) {
        let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
        let (width, height) = (LETTER_WIDTH * zoom, LETTER_HEIGHT * zoom);
        for (place, letter) in text.chars().enumerate() {
            let Some(glyph) = glyph(letter).or_else(|| glyph('?')) else { continue };
            let area = Area { x: x + (place * width) as isize, y, width, height };
            self.paint(area, |x, y| {
                (colour, f32::from(glyph.pixel(x / zoom, y / zoom).unwrap_or(0)) / 255.0)
            });
        }
    }

    /// Draws a box with a caption on top, at a weight that suits the size of the canvas.
    pub fn mark(&mut self, area: Area, caption: &str, colour: Colour) {
        let zoom = 1 + self.width.max(self.height) / 1000;
        let Area { x, y, width, height } = area;
        let stroke = 2 * zoom;
        self.fill(Area { height: stroke, ..area }, colour);
        self.fill(Area { width: stroke, ..area }, colour);
        self.fill(
            Area { y: y + height as isize - stroke as isize, height: stroke, ..area },
            colour,
        );
        self.fill(Area { x: x + width as isize - stroke as isize, width: stroke, ..area }, colour);

        let width = caption.chars().count() * LETTER_WIDTH * zoom + 2 * stroke;
        let height = LETTER_HEIGHT * zoom;
        let x = x.min(self.width as isize - width as isize).max(0);
        let y = (y - height as isize).max(0);
        self.fill(Area { x, y, width, height }, colour);
        self.write(x + stroke as isize, y, caption, BLACK, zoom);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sensor_of_any_depth_is_drawn_alike() {
        for bits in 8..=16 {
            let levels = [0, 0x7878, u16::MAX].map(|level| level >> (16 - bits)).to_vec();
            let canvas = Canvas::from_image(&Image::new(Shape::grey(3, 1), levels).unwrap());
            assert_eq!(canvas.pixels, [[0; 3], [120; 3], [255; 3]], "{bits}");
        }
    }

    #[test]
    fn a_box_marks_its_edge_alone_and_may_leave_the_canvas() {
        let mut canvas = Canvas::filled(60, 60, BLACK);
        canvas.mark(Area { x: -5, y: 30, width: 25, height: 90 }, "猫", GREEN);
        assert_eq!(canvas.pixels[50 * 60 + 19], GREEN);
        assert_eq!(canvas.pixels[50 * 60 + 10], BLACK);
        assert_eq!(canvas.pixels[50 * 60 + 20], BLACK);
    }
}
