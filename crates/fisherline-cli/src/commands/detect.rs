//! `fisherline detect`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use fisherline_io::encode_png;

use crate::draw::{Area, Canvas, GREEN};
use crate::gallery::Gallery;
use crate::input::{FileFlags, Finder, Labelling, PictureFlags, Pictures, ScanFlags};
use crate::output::{BOX_FIELDS, PictureRecords, box_cells};
use crate::session::Session;

/// Find objects in photographs and videos
#[derive(Args)]
#[command(after_help = "\
Examples:
  fisherline detect finder.lda scenes --draw found
  fisherline detect finder.lda clip.mp4 --every 5 --smallest 60 --format csv")]
pub struct Detect {
    /// A detector, from `train-detector`
    model: PathBuf,
    /// Images, folders, manifests or videos; - reads paths from standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write each image with its boxes into this folder
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    scan: ScanFlags,
    #[command(flatten)]
    pictures: PictureFlags,
    #[command(flatten)]
    form: FileFlags,
}

impl Detect {
    pub fn run(self, session: &Session) -> Result<()> {
        let (detector, scan) = (Finder::load_detector(&self.model)?, self.scan.options());
        let pictures =
            Pictures::open(&self.inputs, Labelling::None, &self.pictures, &self.form, session)?;
        let mut gallery =
            self.draw.as_deref().map(|folder| Gallery::new(folder, &pictures)).transpose()?;
        let fields = BOX_FIELDS.into_iter().chain(gallery.as_ref().map(|_| "drawing"));
        let mut records = PictureRecords::new(session, &pictures, fields, gallery.is_some());
        let mut any_found = false;
        pictures.process(
            "detecting",
            session,
            |_, image| {
                let found = detector.detect(&image, &scan)?;
                let drawing = self.draw.is_some().then(|| {
                    let mut canvas = Canvas::from_image(&image);
                    for object in found.iter().rev() {
                        canvas.mark(Area::of(object), &format!("{:.1}", object.score), GREEN);
                    }
                    encode_png(&canvas.into_image())
                });
                Ok((found, drawing))
            },
            |batch| {
                records.print(batch, |origin, (found, drawing)| {
                    any_found |= !found.is_empty();
                    let drawing = Gallery::write_drawing(&mut gallery, origin, drawing)?;
                    let record =
                        |object| box_cells(object).into_iter().chain(drawing.clone()).collect();
                    Ok(found.iter().map(record).collect())
                })
            },
        )?;
        if !any_found && session.skipped() == 0 {
            session.notice("nothing was found");
        }
        Ok(())
    }
}
