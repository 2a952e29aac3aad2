//! `fisherline repair`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use fisherline::{Image, Samples, Shape};
use fisherline_io::{Model, encode_png};

use crate::classifier::Classifier;
use crate::gallery::Gallery;
use crate::input::{FileFlags, Labelling, MASK_ENDINGS, PictureFlags, Pictures};
use crate::output::{Cell, PictureRecords};
use crate::session::Session;

/// Write what is in the way in each image, and the image without it
#[derive(Args)]
#[command(after_help = "\
Each image NAME gives NAME.repaired.png, and NAME.mask.png, which is white where pixels were replaced.

Examples:
  fisherline repair objects.lda occluded/mug -o repaired
  fisherline repair objects.lda photo.png --mask scratches.png -o repaired")]
pub struct Repair {
    /// A robust model
    model: PathBuf,
    /// Images, folders, manifests, arrays or videos; - reads paths from standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    pictures: PictureFlags,
    #[command(flatten)]
    form: FileFlags,
}

impl Repair {
    pub fn run(self, session: &Session) -> Result<()> {
        let classifier = Classifier::load(&self.model)?;
        let (Model::Robust(model), Some(_)) = (&classifier.file.model, classifier.frame()) else {
            bail!(
                "{}: only a robust model of images can repair, and this is {}",
                self.model.display(),
                classifier.description()
            );
        };
        let pictures =
            Pictures::open(&self.inputs, Labelling::None, &self.pictures, &self.form, session)?;
        let mut gallery = Gallery::new(&self.output, &pictures)?;
        let fields = ["nearest", "typicality", "set_aside", "repaired", "mask"];
        let mut records = PictureRecords::new(session, &pictures, fields, true);
        records.reserve_labels(model.classes());
        pictures.process(
            "repairing",
            session,
            |origin, image| {
                origin.note_padding(model.frame(), &image, session);
                let restored = model.restore(&image)?;
                let levels: Vec<u8> =
                    restored.mask.iter().map(|&lost| 255 * u8::from(lost)).collect();
                let mask = Image::new(Shape { channels: 1, ..image.shape() }, levels)?;
                // Only full 16 bits look the same in a PNG file as they do to the model.
                let white = model.frame().white(&image)?;
                let repaired = match restored.image.samples() {
                    Samples::U16(_) if white == f32::from(u16::MAX) => restored.image,
                    _ => Image::new(image.shape(), restored.image.to_8_bits(white))?,
                };
                Ok((restored.recognition, encode_png(&repaired), encode_png(&mask)))
            },
            |batch| {
                records.print(batch, |origin, (recognition, image, mask)| {
                    let [image, mask] = gallery
                        .write(origin, [("repaired.png", &image), (MASK_ENDINGS[0], &mask)])?;
                    Ok(vec![vec![
                        Cell::Label(&model.classes()[recognition.class]),
                        Cell::Number(recognition.typicality),
                        Cell::Share(recognition.set_aside),
                        image.into(),
                        mask.into(),
                    ]])
                })
            },
        )
    }
}
