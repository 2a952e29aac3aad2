//! Teaching a classifier one image after another.

use anyhow::{Context, Result};
use fisherline::Image;
use fisherline::preprocess::shrink;

use crate::classifier::Classifier;
use crate::input::{Finder, Origin, Outcome};
use crate::interrupt;
use crate::session::Session;

/// A classifier that is learning, and how far it has come.
pub struct Lessons<'a> {
    classifier: &'a mut Classifier,
    finder: &'a Finder,
    session: &'a Session,
    total_set_aside: Option<f64>,
    pub count: usize,
    /// The title of the image that was learnt last.
    pub last: String,
}

impl<'a> Lessons<'a> {
    pub fn new(classifier: &'a mut Classifier, finder: &'a Finder, session: &'a Session) -> Self {
        Self { classifier, finder, session, total_set_aside: None, count: 0, last: String::new() }
    }

    /// The part of the work on an image that can run in parallel.
    pub fn reader(
        &self,
    ) -> impl Fn(&Origin, Image<'static>) -> Result<Image<'static>> + Sync + use<'a> {
        let (finder, session) = (self.finder, self.session);
        let frame = self.classifier.frame().expect("the model is one of images").clone();
        move |origin, image| {
            let image = finder.subject(origin, image, session)?;
            origin.note_padding(&frame, &image, session);
            Ok(shrink(image, Some((frame.shape().width, frame.shape().height))))
        }
    }

    /// Learns images until Ctrl-C, and returns the share of each that a robust model set aside.
    pub fn learn(&mut self, batch: Vec<Outcome<Image>>) -> Vec<Outcome<Option<f64>>> {
        let learn = |Outcome { index, origin, result }: Outcome<Image>| {
            let result = result.and_then(|image| self.learn_one(&origin, &image));
            Outcome { index, origin, result }
        };
        batch.into_iter().take_while(|_| !interrupt::requested()).map(learn).collect()
    }

    fn learn_one(&mut self, origin: &Origin, image: &Image) -> Result<Option<f64>> {
        let learnt =
            self.classifier.learn_image(image, origin.label()).with_context(|| origin.title());
        let set_aside = learnt.inspect_err(|error| self.session.skip(error))?;
        self.total_set_aside = set_aside.map(|share| share + self.total_set_aside.unwrap_or(0.0));
        (self.count, self.last) = (self.count + 1, origin.title());
        Ok(set_aside)
    }

    pub fn mean_set_aside(&self) -> Option<f64> {
        self.total_set_aside.map(|total| total / self.count as f64)
    }
}
