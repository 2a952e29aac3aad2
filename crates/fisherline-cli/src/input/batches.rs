//! Working through [`Pictures`] on all cores, in order, with few images in memory at once.

use std::iter;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fisherline::Image;
use fisherline::linalg::threads;
use fisherline_io::Video;
use rayon::prelude::*;

use super::lines::{LINES_AHEAD, read_paths};
use super::pictures::{Content, Item};
use super::{Origin, Pictures};
use crate::interrupt;
use crate::session::Session;

/// A batch takes no more images after this long. That bounds its memory whatever their size, and
/// keeps results, progress and Ctrl-C prompt.
const BATCH_TIME: Duration = Duration::from_millis(100);
/// Learning a batch takes far longer than reading it, and progress is shown only between batches.
const BATCH_IMAGES: usize = 256;

/// What came of one image. A failure has already been reported.
pub struct Outcome<T> {
    /// The place of the image, or of its video, in [`Pictures::origins`].
    pub index: usize,
    pub origin: Origin,
    pub result: Result<T>,
}

/// The images that did not fail.
pub fn successes<T>(batch: Vec<Outcome<T>>) -> impl Iterator<Item = (usize, Origin, T)> {
    batch
        .into_iter()
        .filter_map(|outcome| Some((outcome.index, outcome.origin, outcome.result.ok()?)))
}

/// An image to work on. A frame of a video comes decoded.
struct Job<'a> {
    index: usize,
    item: &'a Item,
    frame: Option<(Option<usize>, Result<Image<'static>>)>,
}

impl Pictures {
    /// Gives each image to `work`, in parallel, and each batch of outcomes to `sink`, in order.
    /// An image that fails is named and skipped. A deferred Ctrl-C ends the sequence early.
    pub fn process<T: Send>(
        &self,
        stage: &str,
        session: &Session,
        work: impl Fn(&Origin, Image<'static>) -> Result<T> + Sync,
        mut sink: impl FnMut(Vec<Outcome<T>>) -> Result<()>,
    ) -> Result<()> {
        let all: Vec<_> = self.items.iter().enumerate().collect();
        self.run(&all, Some(stage), session, &work, &mut sink)?;
        if !self.reads_lines() {
            return Ok(());
        }
        let lines = read_paths();
        while !interrupt::requested() {
            let first = match lines.recv_timeout(BATCH_TIME) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            let mut items = Vec::new();
            for path in iter::once(first).chain(lines.try_iter().take(LINES_AHEAD)) {
                match path.context("standard input") {
                    Ok(path) => items.extend(self.list_or_defer(&path, session)),
                    Err(error) => session.skip(error),
                }
            }
            let items: Vec<_> = items.iter().enumerate().collect();
            self.run(&items, None, session, &work, &mut sink)?;
        }
        Ok(())
    }

    /// As [`process`](Self::process), for some of the [`origins`](Self::origins).
    pub fn process_some<T: Send>(
        &self,
        indices: &[usize],
        stage: &str,
        session: &Session,
        work: impl Fn(&Origin, Image<'static>) -> Result<T> + Sync,
        mut sink: impl FnMut(Vec<Outcome<T>>) -> Result<()>,
    ) -> Result<()> {
        let some: Vec<_> = indices.iter().map(|&index| (index, &self.items[index])).collect();
        self.run(&some, Some(stage), session, &work, &mut sink)
    }

    fn run<T: Send>(
        &self,
        items: &[(usize, &Item)],
        stage: Option<&str>,
        session: &Session,
        work: &(impl Fn(&Origin, Image<'static>) -> Result<T> + Sync),
        sink: &mut impl FnMut(Vec<Outcome<T>>) -> Result<()>,
    ) -> Result<()> {
        let has_video = items.iter().any(|(_, item)| matches!(item.content, Content::Video(_)));
        let (mut done, total) = (0, if has_video { 0 } else { items.len() });
        let mut jobs = items.iter().flat_map(|&(index, item)| self.jobs(index, item)).peekable();
        while jobs.peek().is_some() {
            let started = Instant::now();
            let in_time =
                iter::from_fn(|| (started.elapsed() < BATCH_TIME).then(|| jobs.next())?);
            let mut batch: Vec<_> = threads::install(|| {
                let numbered = in_time.fuse().take(BATCH_IMAGES).enumerate().par_bridge();
                numbered.map(|(turn, job)| (turn, self.perform(job, work))).collect()
            });
            // Ctrl-C reaches ffmpeg too, whose complaint would only confuse.
            if interrupt::requested() {
                break;
            }
            batch.sort_unstable_by_key(|(turn, _)| *turn);
            done += batch.len();
            for error in batch.iter().filter_map(|(_, outcome)| outcome.result.as_ref().err()) {
                match error.downcast_ref::<fisherline::Error>() {
                    Some(setting @ fisherline::Error::Setting { .. }) => Err(setting.clone())?,
                    _ => session.skip(error),
                }
            }
            session.used(batch.iter().filter(|(_, outcome)| outcome.result.is_ok()).count());
            sink(batch.into_iter().map(|(_, outcome)| outcome).collect())?;
            if let Some(stage) = stage {
                session.show_progress(stage, done, total);
            }
        }
        Ok(())
    }

    fn jobs<'a>(
        &self,
        index: usize,
        item: &'a Item,
    ) -> Box<dyn Iterator<Item = Job<'a>> + Send + 'a> {
        let job = move |frame| Job { index, item, frame };
        let Content::Video(path) = &item.content else { return Box::new(iter::once(job(None))) };
        match Video::thinned(path, self.frame_step) {
            Ok(video) => {
                let numbers = (0..).step_by(self.frame_step.get());
                Box::new(video.zip(numbers).map(move |(frame, number)| {
                    job(Some((frame.is_ok().then_some(number), frame.map_err(Into::into))))
                }))
            }
            Err(error) => Box::new(iter::once(job(Some((None, Err(error.into())))))),
        }
    }

    fn perform<T>(
        &self,
        job: Job,
        work: impl Fn(&Origin, Image<'static>) -> Result<T>,
    ) -> Outcome<T> {
        let (frame, image) = job.frame.unwrap_or_else(|| (None, job.item.decode()));
        let origin = Origin { frame, ..job.item.origin.clone() };
        let result = image.and_then(|image| {
            let masked_work = || {
                let image = self.masks.apply(image, &origin)?;
                let is_blank = image.missing().is_some_and(|missing| !missing.contains(&false));
                ensure!(!is_blank, "every pixel is transparent or masked");
                work(&origin, image)
            };
            masked_work().with_context(|| origin.title())
        });
        Outcome { index: job.index, origin, result }
    }
}
