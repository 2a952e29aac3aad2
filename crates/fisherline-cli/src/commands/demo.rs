//! `fisherline demo`

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use clap::{Args, Parser};
use fisherline_io::{Model, read_image};

use super::CommandLine;
use crate::classifier::{Classifier, Wanted};
use crate::demo::material::{self, HIDDEN_IN_STREAM, HIDDEN_IN_TEST, VIEWS, occluded_path};
use crate::demo::occluders::Occluder;
use crate::demo::poster;
use crate::demo::toys::TOYS;
use crate::interrupt;
use crate::output::{Cell, Format, Records, printable};
use crate::session::Session;
use crate::usage::wrong_usage;

const FOLDER: &str = "fisherline-demo";

/// Generate pictures of toys, then train, learn, predict and report on them
#[derive(Args)]
#[command(after_help = "\
It replaces nothing: if DIR is not empty, it makes a new folder inside.

Examples:
  fisherline demo
  fisherline demo somewhere/else")]
pub struct Demo {
    /// The folder to fill [default: a new fisherline-demo]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Demo {
    pub fn run(self, session: &Session) -> Result<()> {
        if session.format != Format::Table {
            wrong_usage!("the demo is for people to read, and has no other --format");
        }
        let folder = empty_folder(self.folder.as_deref())?;
        let name = printable(&folder.display().to_string()).into_owned();
        session.print(&format!(
            "The pictures in this demo are synthetic: {} toys, ray-traced on a turntable.\n\
             They go into {name}, where the commands below can be run again.\n",
            TOYS.len()
        ))?;
        material::write(&folder)?;

        let home = env::current_dir().context("the working folder")?;
        env::set_current_dir(&folder).with_context(|| name.clone())?;
        let outcome = tour(session);
        env::set_current_dir(home).context("the working folder")?;
        outcome?;
        session.print(&format!("\nOpen report.html and demo.png in {name}.\n"))
    }
}

/// `wanted` if nothing is in it; otherwise a new folder inside it, or in the working folder.
fn empty_folder(wanted: Option<&Path>) -> Result<PathBuf> {
    if let Some(folder) = wanted {
        let name = || folder.display().to_string();
        fs::create_dir_all(folder).with_context(name)?;
        if fs::read_dir(folder).with_context(name)?.next().is_none() {
            return Ok(folder.to_owned());
        }
    }
    let mut folder = wanted.unwrap_or("".as_ref()).join(FOLDER);
    for attempt in 2.. {
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                folder.set_file_name(format!("{FOLDER}-{attempt}"))
            }
            made => {
                made.with_context(|| folder.display().to_string())?;
                break;
            }
        }
    }
    Ok(folder)
}

fn tour(session: &Session) -> Result<()> {
    let step = |story: &str, commands: &[&str]| {
        session.print(&format!("\n# {story}\n"))?;
        commands.iter().try_for_each(|command| perform(command, session))
    };
    let percent = |share: f32| format!("{:.0}%", 100.0 * share);
    step(&format!("Train on {VIEWS} clean views of each toy."), &["train train -o objects.lda"])?;
    step(
        &format!(
            "Learn {VIEWS} more views of each, with {} of every picture hidden.",
            percent(HIDDEN_IN_STREAM)
        ),
        &["learn objects.lda stream"],
    )?;
    step(
        "Name new views behind a hand and a scarf, and a toy that was never taught.",
        &["predict objects.lda occluded/duck/1.png occluded/teapot/24.png strangers/1.png"],
    )?;
    step(
        &format!("Test on new views with {} hidden, and write a report.", percent(HIDDEN_IN_TEST)),
        &["eval objects.lda occluded --report report.html"],
    )?;
    step(
        "Do the same without repair.",
        &["train train --repair off -o plain.lda", "learn plain.lda stream"],
    )?;
    session.print("\n# Accuracy of the two models on test/, and on occluded/ by occluder.\n")?;
    let objects = Classifier::load("objects.lda".as_ref())?;
    compare([&Classifier::load("plain.lda".as_ref())?, &objects], session)?;
    step(
        "Train a detector from boxes on photographs, then a recogniser on what it finds.",
        &[
            "train-detector photos.csv backgrounds --rounds 48 -o finder.lda",
            "train photos --detector finder.lda --smallest 60 -o photos.lda",
        ],
    )?;
    step(
        "Find and name the toys in a new scene.",
        &["predict photos.lda scenes/1.png --detector finder.lda --smallest 60 --draw found"],
    )?;
    let Model::Robust(model) = &objects.file.model else { bail!("objects.lda has been replaced") };
    poster::write("demo.png".as_ref(), model, "found/1.boxes.png".as_ref())
}

/// Shows a command line and runs that very line.
fn perform(command: &str, session: &Session) -> Result<()> {
    let line = format!("fisherline {command}");
    session.print(&format!("$ {line}\n"))?;
    CommandLine::try_parse_from(line.split(' '))?.command.run(session)?;
    interrupt::check()
}

fn compare(models: [&Classifier; 2], session: &Session) -> Result<()> {
    let mut records = Records::new(session.format, ["in the way", "without repair", "with repair"]);
    for occluder in [None].into_iter().chain(Occluder::ALL.map(Some)) {
        let views =
            || TOYS.iter().flat_map(|(class, _)| (0..VIEWS).map(move |view| (*class, view)));
        let path = |(class, view)| match occluder {
            Some(occluder) => occluded_path(class, view, occluder),
            None => format!("test/{class}/{}.png", view + 1),
        };
        let images = views().map(path).map(read_image).collect::<Result<Vec<_>, _>>()?;
        let mut cells = vec![occluder.map_or("nothing", Occluder::name).into()];
        for model in models {
            let answers = model.answer_images(&images, Wanted::CLASSES)?;
            let labels = answers.iter().map(|answer| model.classes()[answer.class].to_string());
            let right = labels.zip(views()).filter(|(label, (class, _))| label == class).count();
            cells.push(Cell::Share(right as f64 / images.len() as f64));
        }
        records.push(&cells);
    }
    records.print(session)
}
