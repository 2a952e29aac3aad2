//! `fisherline predict`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use fisherline::Image;
use fisherline::detect::Detection;
use fisherline_io::encode_png;

use crate::classifier::{Answer, Answers, Classifier, RejectionFlag, Wanted};
use crate::draw::{AMBER, Area, Canvas, GREEN};
use crate::gallery::Gallery;
use crate::input::{InputFlags, Labelling, Origin};
use crate::output::{
    BOX_FIELDS, Cell, PLACE_FIELDS, PictureRecords, Records, box_cells, place_cells,
};
use crate::session::Session;

/// Say what each image, or each row of a table, is
#[derive(Args)]
#[command(after_help = "\
Examples:
  fisherline predict objects.lda occluded/mug/1.png strangers
  fisherline predict photos.lda scenes --detector finder.lda --draw named
  fisherline predict shapes.lda more-shapes.csv --probabilities --format csv
  find test -name '*.png' | fisherline predict objects.lda - --format json")]
pub struct Predict {
    /// A classifier, from `train`
    model: PathBuf,
    /// Images, folders, manifests, arrays, videos or tables; - reads paths of images, or a table,
    /// from standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    rejection: RejectionFlag,
    /// Add the probability of every class, as fields named p_CLASS
    #[arg(long)]
    probabilities: bool,
    /// With --detector, write each image with its named boxes into this folder
    #[arg(long, value_name = "DIR", requires = "detector")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
}

/// Turns answers into fields.
struct Verdicts<'a> {
    classifier: &'a Classifier,
    least_typicality: f64,
    all_probabilities: bool,
}

impl<'a> Verdicts<'a> {
    fn fields(&self) -> Vec<String> {
        let mut fields = vec!["label", "probability"];
        if self.classifier.is_robust() {
            fields.extend(["nearest", "typicality", "set_aside"]);
        }
        let classes = self.classifier.classes().iter().filter(|_| self.all_probabilities);
        fields
            .into_iter()
            .map(String::from)
            .chain(classes.map(|class| format!("p_{class}")))
            .collect()
    }

    fn label(&self, answer: &Answer) -> Cell<'a> {
        match answer.is_unknown(self.least_typicality) {
            true => Cell::Unknown,
            false => Cell::Label(&self.classifier.classes()[answer.class]),
        }
    }

    fn push_cells(&self, answer: &Answer, cells: &mut Vec<Cell<'a>>) {
        cells.extend([self.label(answer), Cell::Share(answer.probabilities[answer.class])]);
        if let Some(doubt) = answer.doubt {
            let nearest = Cell::Label(&self.classifier.classes()[answer.class]);
            cells.extend([nearest, Cell::Number(doubt.typicality), Cell::Share(doubt.set_aside)]);
        }
        if self.all_probabilities {
            cells.extend(answer.probabilities.iter().copied().map(Cell::Share));
        }
    }

    fn cells(&self, answer: &Answer) -> Vec<Cell<'a>> {
        let mut cells = Vec::new();
        self.push_cells(answer, &mut cells);
        cells
    }

    fn draw(&self, image: &Image, found: &[Detection], answers: &Answers) -> Vec<u8> {
        let mut canvas = Canvas::from_image(image);
        for (object, found) in found.iter().enumerate().rev() {
            let label = self.label(&answers.get(object));
            let colour = if label == Cell::Unknown { AMBER } else { GREEN };
            canvas.mark(Area::of(found), &label.to_string(), colour);
        }
        encode_png(&canvas.into_image())
    }
}

impl Predict {
    pub fn run(self, session: &Session) -> Result<()> {
        let classifier = Classifier::load(&self.model)?;
        let verdicts = Verdicts {
            classifier: &classifier,
            least_typicality: self.rejection.least_typicality(classifier.is_robust())?,
            all_probabilities: self.probabilities,
        };
        match classifier.frame() {
            Some(_) if self.input.finder.detector.is_some() => self.on_scenes(&verdicts, session),
            Some(_) => self.on_pictures(&verdicts, session),
            None => self.on_tables(&verdicts, session),
        }
    }

    fn on_pictures(&self, verdicts: &Verdicts, session: &Session) -> Result<()> {
        let classifier = verdicts.classifier;
        let (pictures, finder) =
            self.input.open_pictures(&self.inputs, Labelling::NoneByBox, session)?;
        let (mut fields, has_boxes) = (verdicts.fields(), pictures.has_boxes_as_images());
        if has_boxes {
            fields.extend(PLACE_FIELDS.map(String::from));
        }
        let mut records = PictureRecords::new(session, &pictures, fields, false);
        records.reserve_labels(classifier.classes());
        classifier.answer_pictures(&pictures, &finder, Wanted::CLASSES, session, |batch| {
            records.print(batch, |origin, answers| {
                let mut cells = verdicts.cells(&answers.get(0));
                if has_boxes {
                    cells.extend(place_cells(origin.boxes.first()));
                }
                Ok(vec![cells])
            })
        })
    }

    /// Names every object that the detector finds.
    fn on_scenes(&self, verdicts: &Verdicts, session: &Session) -> Result<()> {
        let classifier = verdicts.classifier;
        let (pictures, finder) =
            self.input.open_pictures(&self.inputs, Labelling::None, session)?;
        let mut gallery =
            self.draw.as_deref().map(|folder| Gallery::new(folder, &pictures)).transpose()?;
        let mut fields = verdicts.fields();
        fields.extend(BOX_FIELDS.map(String::from));
        let fields_before_drawing = fields.len();
        fields.extend(gallery.as_ref().map(|_| "drawing".to_owned()));
        let mut records = PictureRecords::new(session, &pictures, fields, gallery.is_some());
        records.reserve_labels(classifier.classes());

        let name_objects = |_: &Origin, image: Image<'static>| {
            let found = finder.detect(&image)?.unwrap_or_default();
            let crops = found.iter().map(|found| found.rectangle().crop(&image));
            let answers = classifier
                .answer_images(&crops.collect::<Result<Vec<_>, _>>()?, Wanted::CLASSES)?;
            let drawing = self.draw.is_some().then(|| verdicts.draw(&image, &found, &answers));
            Ok((found, answers, drawing))
        };
        pictures.process("recognising", session, name_objects, |batch| {
            records.print(batch, |origin, (found, answers, drawing)| {
                let record =
                    |(found, answer)| [verdicts.cells(&answer), box_cells(found).into()].concat();
                let mut rows: Vec<_> = found.iter().zip(answers.iter()).map(record).collect();
                if rows.is_empty() {
                    rows.push(vec![Cell::Nothing, Cell::Share(f64::NAN)]);
                }
                let drawing = Gallery::write_drawing(&mut gallery, origin, drawing)?;
                for row in &mut rows {
                    row.resize(fields_before_drawing, Cell::Absent);
                    row.extend(drawing.clone());
                }
                Ok(rows)
            })
        })
    }

    fn on_tables(&self, verdicts: &Verdicts, session: &Session) -> Result<()> {
        let fields = ["input", "row"].map(String::from).into_iter().chain(verdicts.fields());
        let mut records = Records::new(session.format, fields);
        records.reserve(&["input"], self.inputs.iter().map(|path| path.display()));
        records.reserve(&["label", "nearest"], verdicts.classifier.classes().iter());
        let options = self.input.table_options()?;
        verdicts.classifier.answer_tables(
            &self.inputs,
            options,
            Wanted::CLASSES,
            session,
            |name, first, answers| {
                records.push_many(answers.len(), |row, cells| {
                    cells.extend([name.into(), (first + row).into()]);
                    verdicts.push_cells(&answers.get(row), cells);
                });
                records.print(session)
            },
        )
    }
}
