//! The demo's pictures and tables, written as ordinary files.

use std::f32::consts::TAU;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use fisherline::linalg::threads;
use fisherline_io::{write_file, write_png};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::occluders::Occluder;
use super::scenery::{SHELF, photograph, shelves, studio};
use super::toys::{STRANGERS, TOYS, on_turntable};
use super::tracer::{Part, render};
use crate::draw::{Area, Canvas};

/// The side of a picture taken in the studio.
pub const SIDE: usize = 96;
/// The views of a class in each of `train`, `stream` and `test`.
pub const VIEWS: usize = 12;
/// The share of a picture that is hidden in `stream`.
pub const HIDDEN_IN_STREAM: f32 = 0.2;
/// The share of a picture that is hidden in `occluded`.
pub const HIDDEN_IN_TEST: f32 = 0.35;

const PHOTOS: usize = 24;
const SCENES: usize = 8;
const BACKGROUNDS: usize = 16;
const ROOM_WIDTH: usize = 372;
const BOXES_HEADER: &str = "path,x,y,width,height,label\n";
const SHAPES_HEADER: &str = "area,width,height,red,green,blue,object\n";

/// The file in `occluded` that shows a view of `test`, counted from 0, behind an occluder.
pub fn occluded_path(class: &str, view: usize, occluder: Occluder) -> String {
    format!("occluded/{class}/{}.png", occluder as usize * VIEWS + view + 1)
}

/// Writes everything into `folder`.
pub fn write(folder: &Path) -> Result<()> {
    let writer = |stream: usize| {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        random.set_stream(stream as u64);
        Writer { folder, random }
    };
    let class = |class: usize| {
        let (mut writer, (name, maker)) = (writer(class), TOYS[class]);
        let [shapes, more_shapes] = writer.studio_views(name, &on_turntable(maker))?;
        Ok([shapes, more_shapes, writer.photos(name, &on_turntable(maker))?])
    };
    let classes = || (0..TOYS.len()).into_par_iter().map(class).collect::<Result<Vec<_>>>();
    let (rows, scenes) = threads::install(|| rayon::join(classes, || writer(TOYS.len()).others()));
    let rows = rows?;
    let table = |which: usize| rows.iter().map(|rows| rows[which].as_str()).collect::<String>();
    for (name, header, rows) in [
        ("shapes.csv", SHAPES_HEADER, table(0)),
        ("more-shapes.csv", SHAPES_HEADER, table(1)),
        ("photos.csv", BOXES_HEADER, table(2)),
        ("scenes.csv", BOXES_HEADER, scenes?),
    ] {
        write_file(folder.join(name), [header, &rows].concat().as_bytes())?;
    }
    Ok(())
}

struct Writer<'a> {
    folder: &'a Path,
    random: ChaCha8Rng,
}

impl Writer<'_> {
    fn shoot(&mut self, name: &str, mut canvas: Canvas) -> Result<()> {
        let path = self.folder.join(name);
        let parent = path.with_file_name("");
        fs::create_dir_all(&parent).with_context(|| parent.display().to_string())?;
        photograph(&mut canvas, &mut self.random);
        Ok(write_png(path, &canvas.into_image())?)
    }

    fn shoot_behind(
        &mut self,
        name: &str,
        mut canvas: Canvas,
        occluder: Occluder,
        share: f32,
    ) -> Result<()> {
        occluder.cover(&mut canvas, share, &mut self.random);
        self.shoot(name, canvas)
    }

    /// One turn of the table, dealt to `train`, `stream` and `test`. Returns the measurements of
    /// the first two, and of the last.
    fn studio_views(&mut self, class: &str, parts: &[Part]) -> Result<[String; 2]> {
        let (mut shapes, mut more_shapes) = (String::new(), String::new());
        for view in 0..VIEWS {
            let angle = |third: usize| TAU * (3 * view + third) as f32 / (3 * VIEWS) as f32;
            let [train, stream, test] = [0, 1, 2].map(|third| in_studio(parts, angle(third)));
            writeln!(shapes, "{},{class}\n{},{class}", measure(&train), measure(&stream))?;
            writeln!(more_shapes, "{},{class}", measure(&test))?;
            for occluder in Occluder::ALL {
                let name = occluded_path(class, view, occluder);
                self.shoot_behind(&name, test.clone(), occluder, HIDDEN_IN_TEST)?;
            }
            let name = |set: &str| format!("{set}/{class}/{}.png", view + 1);
            let occluder = Occluder::ALL[view % Occluder::ALL.len()];
            self.shoot(&name("train"), train)?;
            self.shoot_behind(&name("stream"), stream, occluder, HIDDEN_IN_STREAM)?;
            self.shoot(&name("test"), test)?;
        }
        Ok([shapes, more_shapes])
    }

    /// Photographs of one object on a shelf. Returns their boxes.
    fn photos(&mut self, class: &str, parts: &[Part]) -> Result<String> {
        let mut boxes = String::new();
        for photo in 0..PHOTOS {
            let name = format!("photos/{class}/{}.png", photo + 1);
            let mut canvas = shelves(SHELF, 1, &mut self.random);
            let place = self.stand(&mut canvas, (0, 0), parts, TAU * photo as f32 / PHOTOS as f32);
            writeln!(boxes, "{name},{place},{class}")?;
            self.shoot(&name, canvas)?;
        }
        Ok(boxes)
    }

    /// Strangers, empty shelves and scenes of several objects. Returns the scenes' boxes.
    fn others(&mut self) -> Result<String> {
        for view in 0..4 * STRANGERS.len() {
            let canvas = in_studio(&on_turntable(STRANGERS[view / 4]), view as f32);
            self.shoot(&format!("strangers/{}.png", view + 1), canvas)?;
        }
        for background in 1..=BACKGROUNDS {
            let canvas = shelves(ROOM_WIDTH, 2, &mut self.random);
            self.shoot(&format!("backgrounds/{background}.png"), canvas)?;
        }
        let mut boxes = String::new();
        for scene in 1..=SCENES {
            let name = format!("scenes/{scene}.png");
            let mut canvas = shelves(ROOM_WIDTH, 2, &mut self.random);
            let mut toys = TOYS;
            let mut cells = [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)];
            toys.shuffle(&mut self.random);
            cells.shuffle(&mut self.random);
            for ((class, maker), cell) in toys.into_iter().zip(cells).take(4) {
                let angle = self.random.random_range(0.0..TAU);
                let place = self.stand(&mut canvas, cell, &on_turntable(maker), angle);
                writeln!(boxes, "{name},{place},{class}")?;
            }
            self.shoot(&name, canvas)?;
        }
        Ok(boxes)
    }

    /// Stands an object somewhere in a square cell of the shelves. Returns `x,y,width,height`.
    fn stand(
        &mut self,
        canvas: &mut Canvas,
        cell: (usize, usize),
        parts: &[Part],
        angle: f32,
    ) -> String {
        let side = self.random.random_range(72..=100);
        let x = cell.0 * SHELF + self.random.random_range(6..SHELF - side - 6);
        let y = (cell.1 + 1) * SHELF - side - self.random.random_range(4..8);
        render(
            canvas,
            Area { x: x as isize, y: y as isize, width: side, height: side },
            parts,
            angle,
        );
        format!("{x},{y},{side},{side}")
    }
}

fn in_studio(parts: &[Part], angle: f32) -> Canvas {
    let mut canvas = studio(SIDE);
    let whole = canvas.whole();
    render(&mut canvas, whole, parts, angle);
    canvas
}

/// The area, width, height and mean colour of what rises above the turntable.
fn measure(canvas: &Canvas) -> String {
    let (backdrop, horizon) = (studio(SIDE), SIDE * 5 / 9);
    let object: Vec<_> = (0..horizon * SIDE)
        .filter(|&pixel| canvas.pixels[pixel] != backdrop.pixels[pixel])
        .collect();
    let columns = || object.iter().map(|pixel| pixel % SIDE);
    let width = columns().max().unwrap_or(0) - columns().min().unwrap_or(0);
    let height = object.first().map_or(0, |top| horizon - top / SIDE);
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let levels = object.iter().map(|&pixel| f64::from(canvas.pixels[pixel][channel]));
        levels.sum::<f64>() / object.len() as f64
    });
    format!("{},{width},{height},{red:.1},{green:.1},{blue:.1}", object.len())
}
