//! The flags that say how to read the inputs.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use fisherline::Label;
use fisherline_io::{DecimalMark, Input, SetOptions, TableOptions, Target};
use serde::Serialize;

use super::finder::FinderFlags;
use super::{Finder, Labelling, Pictures, as_file};
use crate::session::Session;
use crate::usage::{refuse_flags, wrong_usage};

#[derive(Args, Default, Serialize)]
#[command(next_help_heading = "Labels")]
pub struct LabelFlags {
    /// Take each image's label from its file name: the first group of this regular expression
    #[arg(long, value_name = "REGEX")]
    pub label_pattern: Option<String>,
    /// The column of labels, by name or number [default: the model's, or the last]
    #[arg(long, value_name = "COLUMN")]
    pub target: Option<String>,
    /// The column of a table that says how much each row counts
    #[arg(long, value_name = "COLUMN")]
    pub weights: Option<String>,
}

impl LabelFlags {
    /// The labelling of images: `given` for all, or else what the data says.
    pub fn for_pictures(&self, given: Option<Label>, groups: Option<&str>) -> Result<Labelling> {
        if self.weights.is_some() {
            wrong_usage!("--weights applies to tables, not to images");
        }
        let (label_pattern, target) = (self.label_pattern.clone(), self.target.clone());
        let found = SetOptions { label_pattern, target, group: groups.map(str::to_owned) };
        Ok(given.map_or(Labelling::Found(found), Labelling::Given))
    }

    /// `options`, asking for labels and weights.
    pub fn for_tables(&self, options: TableOptions) -> Result<TableOptions> {
        if self.label_pattern.is_some() {
            wrong_usage!("--label-pattern applies to a folder of images; use --target for a table");
        }
        let target = self.target.clone().map_or(Target::Last, Target::Named);
        Ok(TableOptions { target, weight: self.weights.clone(), ..options })
    }
}

#[derive(Args, Default, Serialize)]
#[command(next_help_heading = "Images")]
pub struct PictureFlags {
    /// An image that is white where pixels are missing, or a folder with one for each input
    #[arg(long, value_name = "PATH")]
    pub mask: Option<PathBuf>,
    /// Use one frame in N of a video
    #[arg(long, value_name = "N")]
    pub every: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
enum Decimal {
    Point,
    Comma,
}

#[derive(Args, Default, Serialize)]
#[command(next_help_heading = "Tables")]
pub struct TableFlags {
    /// Leave these columns out
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Learn from these columns although they look like IDs
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<String>,
}

/// How a table, a manifest or a table of boxes was saved.
#[derive(Args, Default, Serialize)]
#[command(next_help_heading = "Tables, manifests and boxes")]
pub struct FileFlags {
    /// The worksheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Whether the first row is a header [default: judged by its content]
    #[arg(long, value_parser = PossibleValuesParser::new(["yes", "no"]).map(|word| word == "yes"))]
    header: Option<bool>,
    /// The decimal mark, where the file leaves it open
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
}

impl FileFlags {
    pub fn options(&self) -> TableOptions {
        TableOptions {
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            header: self.header,
            decimal: self.decimal.map(|mark| match mark {
                Decimal::Point => DecimalMark::Point,
                Decimal::Comma => DecimalMark::Comma,
            }),
            ..TableOptions::default()
        }
    }

    /// Looks at an input. A pipe is taken for a table.
    pub fn open(&self, path: &Path) -> Result<Input> {
        Ok(Input::open(as_file(path), &self.options())?)
    }

    /// Fails if any of these flags was given, and there are only folders to read.
    pub fn check_use(&self, paths: &[impl AsRef<Path>]) -> Result<()> {
        match paths.iter().all(|path| path.as_ref().is_dir()) {
            true => refuse_flags(self, "applies to tables, not to folders"),
            false => Ok(()),
        }
    }
}

/// How to read images or tables, for a command that takes either.
#[derive(Args, Default)]
pub struct InputFlags {
    #[command(flatten)]
    pub pictures: PictureFlags,
    #[command(flatten)]
    pub finder: FinderFlags,
    #[command(flatten)]
    pub tables: TableFlags,
    #[command(flatten)]
    pub form: FileFlags,
}

impl InputFlags {
    pub fn open_pictures(
        &self,
        paths: &[PathBuf],
        labelling: Labelling,
        session: &Session,
    ) -> Result<(Pictures, Finder)> {
        let finder = self.open_finder()?;
        Ok((Pictures::open(paths, labelling, &self.pictures, &self.form, session)?, finder))
    }

    /// As [`open_pictures`](Self::open_pictures), for one input that has been looked at.
    pub fn list_pictures(
        &self,
        input: Input,
        labelling: Labelling,
        session: &Session,
    ) -> Result<(Pictures, Finder)> {
        self.form.check_use(&[input.path()])?;
        let finder = self.open_finder()?;
        Ok((Pictures::of_input(input, labelling, &self.pictures, session)?, finder))
    }

    fn open_finder(&self) -> Result<Finder> {
        refuse_flags(&self.tables, "applies to tables, not to images")?;
        Finder::open(&self.finder)
    }

    /// The options for a table without labels.
    pub fn table_options(&self) -> Result<TableOptions> {
        refuse_flags(&self.pictures, "applies to images, not to tables")?;
        refuse_flags(&self.finder, "applies to images, not to tables")?;
        let (ignore, keep) = (self.tables.ignore.clone(), self.tables.keep.clone());
        Ok(TableOptions { target: Target::None, ignore, keep, ..self.form.options() })
    }

    /// The files that these flags name.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.pictures.mask.iter().chain(&self.finder.detector).cloned()
    }
}
