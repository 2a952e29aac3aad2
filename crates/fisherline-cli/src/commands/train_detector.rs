//! `fisherline train-detector`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use fisherline::Image;
use fisherline::detect::{DetectorSettings, Rectangle, without_boxes};
use fisherline::preprocess::shrink;
use fisherline_io::{InputKind, ModelFile};

use crate::destination::NewModel;
use crate::input::{FileFlags, Labelling, Origin, PictureFlags, Pictures, successes};
use crate::session::Session;
use crate::training::parse_size;
use crate::usage::wrong_usage;

/// Larger backgrounds are reduced to cover this size, so that a folder of photographs fits in memory.
const BACKGROUND_SIZE: (usize, usize) = (640, 640);

/// Make a detector from pictures of an object and pictures without it
#[derive(Args)]
#[command(after_help = "\
Examples:
  fisherline train-detector crops backgrounds -o finder.lda --mirror
  fisherline train-detector photos.csv backgrounds -o finder.lda")]
pub struct TrainDetector {
    /// Tight crops of the object (a folder, manifest or array), or a table of boxes on photographs
    /// with the header path,x,y,width,height
    positives: PathBuf,
    /// Photographs or a video without the object. With a table of boxes this may be left out, as
    /// the rest of each photograph serves too
    backgrounds: Option<PathBuf>,
    #[command(flatten)]
    output: NewModel,
    /// The folder of the photographs that a table of boxes names [default: the table's]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// The size to which objects are brought, and the smallest that is found [default: from the crops]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    window: Option<(usize, usize)>,
    /// The rounds of boosting
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,
    /// The object's mirror image is such an object too
    #[arg(long)]
    mirror: bool,
    /// The false alarms in an image, on average, that `detect` accepts by default
    #[arg(long, value_name = "N", default_value_t = DetectorSettings::default().false_alarms)]
    false_alarms: f64,
    /// Seeds the random choices
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    #[command(flatten)]
    pictures: PictureFlags,
    #[command(flatten)]
    form: FileFlags,
}

/// What one input image gives.
#[derive(Default)]
struct Material {
    crops: Vec<Image<'static>>,
    backgrounds: Vec<Image<'static>>,
}

impl Material {
    fn gather(
        &mut self,
        pictures: &Pictures,
        session: &Session,
        work: impl Fn(&Origin, Image<'static>) -> Result<Self> + Sync,
    ) -> Result<()> {
        pictures.process("reading", session, work, |batch| {
            for (_, _, more) in successes(batch) {
                self.crops.extend(more.crops);
                self.backgrounds.extend(more.backgrounds);
            }
            Ok(())
        })
    }
}

impl TrainDetector {
    pub fn run(self, session: &Session) -> Result<()> {
        let named: Vec<_> = self.backgrounds.iter().chain([&self.positives]).cloned().collect();
        self.form.check_use(&named)?;
        let positives = self.form.open(&self.positives)?;
        let has_boxes = positives.kind() == InputKind::Boxes;
        let list = |input| Pictures::of_input(input, Labelling::None, &self.pictures, session);
        let positives = match (has_boxes, &self.backgrounds, &self.images) {
            (true, _, folder) => {
                Pictures::with_boxes(positives, folder.as_deref(), &self.pictures, session)?
            }
            (false, None, _) => {
                wrong_usage!("crops need BACKGROUNDS: photographs without the object")
            }
            (false, _, Some(_)) => wrong_usage!("--images goes with a table of boxes"),
            (false, ..) => list(positives)?,
        };
        let backgrounds =
            self.backgrounds.as_deref().map(|path| list(self.form.open(path)?)).transpose()?;
        self.output.check(
            named
                .into_iter()
                .chain(positives.files())
                .chain(backgrounds.iter().flat_map(Pictures::files)),
            session,
        )?;

        let mut material = Material::default();
        material.gather(&positives, session, |origin, image| {
            if !has_boxes {
                return Ok(Material { crops: vec![shrink(image, None)], backgrounds: Vec::new() });
            }
            let crop = |place: &Rectangle| Ok(shrink(place.crop(&image)?, None));
            let crops = origin.boxes.iter().map(crop).collect::<Result<_>>()?;
            let rest = shrink(without_boxes(image, &origin.boxes), Some(BACKGROUND_SIZE));
            Ok(Material { crops, backgrounds: vec![rest] })
        })?;
        ensure!(
            !material.crops.is_empty(),
            "{}: it gave no picture of the object",
            self.positives.display()
        );
        if let Some(backgrounds) = &backgrounds {
            material.gather(backgrounds, session, |_, image| {
                Ok(Material {
                    crops: Vec::new(),
                    backgrounds: vec![shrink(image, Some(BACKGROUND_SIZE))],
                })
            })?;
        }

        let Self { window, rounds, mirror, false_alarms, seed, .. } = self;
        let settings = DetectorSettings { window, rounds, mirror, false_alarms, seed };
        let detector = settings.fit(&material.crops, &material.backgrounds, session)?;
        let ((width, height), rounds) = (detector.window(), detector.rounds());
        let mut summary = self.output.save(&ModelFile::new(detector))?;
        summary
            .add("positives", material.crops.len())
            .add("backgrounds", material.backgrounds.len());
        summary.add("window", format!("{width}×{height}")).add("rounds", rounds);
        summary.print_after_saving(session);
        Ok(())
    }
}
