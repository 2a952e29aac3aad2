//! The Rust half of `bench/speed.py`, which puts the inputs in the working folder.
//!
//! `speed BUDGET SUBJECT JOB…` repeats one job for about `BUDGET` seconds. It prints the median
//! seconds of a call, and the most bytes that a call adds to the resident memory.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use fisherline::boost::{BoostedSettings, Input};
use fisherline::detect::{DetectorSettings, ScanOptions};
use fisherline::discriminant::Shrinkage;
use fisherline::linalg::{Mat, MatRef, Real};
use fisherline::robust::Repair;
use fisherline::{ExactSettings, Image, RobustSettings, Silent, Targets};
use fisherline_io::{
    ImageSet, Model, ModelFile, SetOptions, Table, TableOptions, TableReader, read_image,
};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const UNKNOWN: &str = "this job is unknown, or the model is of another kind";

fn main() -> Result {
    let words: Vec<String> = env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let [budget, subject, job @ ..] = &words[..] else {
        eprintln!("Run `python bench/speed.py`, which makes the inputs.");
        return Ok(());
    };
    let clock = Clock { budget: budget.parse()? };
    match (*subject, job) {
        ("exact", [job, layout, rest @ ..]) => {
            let table = read_table("data.npz")?;
            let (rows, targets) = (table.rows(), table.targets.as_ref().ok_or("no labels")?);
            let items = rest.first().map_or(Ok(1), |items| items.parse())?;
            if *layout == "f64-rows" {
                return exact(clock, job, rows, targets, items);
            }
            let columns = Mat::from_fn(rows.nrows(), rows.ncols(), |i, j| rows[(i, j)] as f32);
            exact(clock, job, columns.as_ref(), targets, items)
        }
        ("robust", ["fit", repair]) => {
            let (images, targets) = read_labelled("data.npz")?;
            let repair = if *repair == "off" { Repair::Off } else { Repair::Auto };
            let settings = RobustSettings { repair, ..RobustSettings::default() };
            clock.time(|| settings.fit(&images, &targets, &Silent))
        }
        ("robust", [job]) => robust(clock, job),
        ("boosted", [job, "rows"]) => {
            let table = read_table("data.npz")?;
            boosted(clock, job, table.rows().into(), table.targets.as_ref().ok_or("no labels")?)
        }
        ("boosted", [job, "images"]) => {
            let (images, targets) = read_labelled("data.npz")?;
            boosted(clock, job, (&images).into(), &targets)
        }
        ("detector", [job]) => detector(clock, job),
        ("files", [job]) => files(clock, job),
        _ => Err(UNKNOWN.into()),
    }
}

fn exact<T: Real>(
    clock: Clock,
    job: &str,
    rows: MatRef<T>,
    targets: &Targets,
    items: usize,
) -> Result {
    let settings = ExactSettings { shrinkage: Shrinkage::None, ..ExactSettings::default() };
    let fit = || settings.fit(rows, targets, None, &Silent);
    let row = |index: usize| rows.subrows(index, 1);
    if job == "fit" {
        return clock.time(|| fit()?.predict(row(0)));
    }
    let mut model = fit()?;
    match job {
        "update" => clock.time(|| model.update(rows, targets, None, &Silent)),
        "stream" => {
            let mut samples = targets.labels().enumerate().collect::<Vec<_>>().into_iter().cycle();
            clock.time(|| {
                samples.by_ref().take(items).try_for_each(|(index, label)| {
                    model.update(
                        row(index),
                        &Targets::from_iter([label.clone()]),
                        None,
                        &Silent,
                    )?;
                    model.predict(row(index)).map(drop)
                })
            })
        }
        "merge" => {
            let other = model.clone();
            clock.time(|| model.merge(&other))
        }
        "predict_one" => clock.time(|| model.predict(row(0))),
        "predict" => clock.time(|| model.predict(rows)),
        "predict_proba" => clock.time(|| model.probabilities(rows)),
        "transform" => clock.time(|| model.transform(rows)),
        _ => Err(UNKNOWN.into()),
    }
}

fn robust(clock: Clock, job: &str) -> Result {
    let (images, targets) = read_labelled("data.npz")?;
    match (job, ModelFile::load("model.lda")?.model) {
        ("learn", Model::Robust(model)) => clock.time(|| {
            let mut model = model.clone();
            let mut lessons = images.iter().zip(targets.labels());
            lessons.try_for_each(|(image, label)| model.learn(image, label).map(drop))
        }),
        ("predict", Model::Robust(model)) => clock.time(|| model.recognise_all(&images, &Silent)),
        ("repair", Model::Robust(model)) => clock.time(|| model.restore_all(&images, &Silent)),
        _ => Err(UNKNOWN.into()),
    }
}

fn boosted(clock: Clock, job: &str, input: Input, targets: &Targets) -> Result {
    if job == "fit" {
        return clock.time(|| BoostedSettings::default().fit(input, targets, None, &Silent));
    }
    let Model::Boosted(model) = ModelFile::load("model.lda")?.model else { Err(UNKNOWN)? };
    clock.time(|| model.predict(input))
}

fn detector(clock: Clock, job: &str) -> Result {
    if job == "fit" {
        let crops = ImageSet::unlabelled("crops")?.load_all()?;
        let backgrounds = ImageSet::unlabelled("backgrounds")?.load_all()?;
        return clock.time(|| DetectorSettings::default().fit(&crops, &backgrounds, &Silent));
    }
    let Model::Detector(model) = ModelFile::load("model.lda")?.model else { Err(UNKNOWN)? };
    let scene = read_image("scene.png")?;
    clock.time(|| model.detect(&scene, &ScanOptions::default()))
}

fn files(clock: Clock, job: &str) -> Result {
    match job {
        "table" => clock.time(|| read_table("table.csv")),
        "train" => clock.time(|| -> Result {
            let table = read_table("table.csv")?;
            let targets = table.targets.as_ref().ok_or("no labels")?;
            let model = ExactSettings::default().fit(table.rows(), targets, None, &Silent)?;
            Ok(ModelFile::new(model).save("new.lda")?)
        }),
        "folder" => clock.time(|| read_labelled("images")),
        "load" => clock.time(|| ModelFile::load("model.lda")),
        "save" => {
            let file = ModelFile::load("model.lda")?;
            clock.time(|| file.save("model.lda"))
        }
        _ => Err(UNKNOWN.into()),
    }
}

fn read_table(path: &str) -> fisherline_io::Result<Table> {
    TableReader::open(path, &TableOptions::default())?.read_all()
}

fn read_labelled(path: &str) -> fisherline_io::Result<(Vec<Image<'static>>, Targets)> {
    let set = ImageSet::labelled(path, &SetOptions::default())?;
    let targets = set.entries().iter().filter_map(|entry| entry.label.clone()).collect();
    Ok((set.load_all()?, targets))
}

struct Clock {
    budget: f64,
}

impl Clock {
    /// A job shorter than this is repeated within its turn, as in `bench/common/timing.py`.
    const TURN_SECONDS: f64 = 0.02;
    const TURNS: usize = 5;

    /// The first call warms up and does not count, unless it alone uses up the budget.
    fn time<T, E>(self, mut job: impl FnMut() -> std::result::Result<T, E>) -> Result
    where
        Box<dyn std::error::Error>: From<E>,
    {
        let mut seconds = |repeats: u32| {
            let started = Instant::now();
            (0..repeats).try_for_each(|_| job().map(|result| drop(black_box(result))))?;
            Ok::<_, E>(started.elapsed().as_secs_f64() / f64::from(repeats))
        };
        fs::write("/proc/self/clear_refs", "5")?; // resets the peak
        let (before, started) = (resident("VmRSS:")?, Instant::now());
        let mut latest = seconds(1)?;
        let memory = resident("VmHWM:")?.saturating_sub(before);

        let mut times = Vec::new();
        while times.len() < Self::TURNS && started.elapsed().as_secs_f64() < self.budget {
            latest = seconds((Self::TURN_SECONDS / latest).ceil() as u32)?;
            times.push(latest);
        }
        times.sort_by(f64::total_cmp);
        println!("{} {memory}", times.get(times.len() / 2).unwrap_or(&latest));
        Ok(())
    }
}

/// A field of this process's status, in bytes.
fn resident(field: &str) -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let value = status.split_whitespace().skip_while(|word| *word != field).nth(1);
    Ok(1024 * value.ok_or("the status lacks a field")?.parse::<u64>()?)
}
