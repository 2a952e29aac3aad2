//! The photographs of a table of boxes, shared among their boxes.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow};
use fisherline::Image;
use fisherline_io::read_image;

/// The boxes of a photograph mostly follow each other, and photographs can be large.
const KEPT: usize = 4;

type Decoded = OnceLock<fisherline_io::Result<Image<'static>>>;

/// The photographs that were asked for last, the latest at the front.
#[derive(Default)]
pub(super) struct Photographs(Mutex<VecDeque<(PathBuf, Arc<Decoded>)>>);

impl Photographs {
    pub fn read(&self, path: &Path) -> Result<Image<'static>> {
        match self.slot(path).get_or_init(|| read_image(path)) {
            Ok(image) => Ok(image.clone()),
            Err(error) => Err(anyhow!("{error}")),
        }
    }

    fn slot(&self, path: &Path) -> Arc<Decoded> {
        let mut recent = self.0.lock().expect("nothing panics under this lock");
        let place = recent.iter().position(|(known, _)| known == path);
        let slot = place.and_then(|place| recent.remove(place)).unwrap_or_default().1;
        recent.push_front((path.to_owned(), slot.clone()));
        recent.truncate(KEPT);
        slot
    }
}
