//! The images that a command was given, listed but not yet decoded.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use fisherline::{Image, Label};
use fisherline_io::{
    ImageSet, InputKind, LabelledBox, SetOptions, image_subfolder, read_boxes, read_image,
};

use super::masks::Masks;
use super::origin::{Origin, stem_below};
use super::{PictureFlags, STANDARD_INPUT, rectangle_of};
use crate::session::Session;
use crate::usage::wrong_usage;

pub(super) enum Content {
    File(PathBuf),
    Member(Arc<ImageSet>, usize),
    Video(PathBuf),
    /// The message is held until the input's turn, to keep answers in order.
    Unusable(String),
}

pub(super) struct Item {
    pub origin: Origin,
    pub content: Content,
}

/// Where labels come from.
pub enum Labelling {
    None,
    /// None, but in a table of boxes each box counts as an image, as it does when it has a label.
    NoneByBox,
    /// Every image has this one.
    Given(Label),
    /// From folder names, file names or a column.
    Found(SetOptions),
}

/// Image files, folders, manifests, arrays and videos as one sequence.
pub struct Pictures {
    pub(super) items: Vec<Item>,
    pub(super) masks: Masks,
    pub(super) frame_step: NonZeroUsize,
    labelling: Labelling,
    reads_lines: bool,
}

impl Pictures {
    /// Lists `paths`. Labelled data must all be usable; other inputs are skipped in their turn.
    pub fn open(
        paths: &[PathBuf],
        labelling: Labelling,
        flags: &PictureFlags,
        session: &Session,
    ) -> Result<Self> {
        let is_lines = |path: &PathBuf| path.as_os_str() == STANDARD_INPUT;
        let reads_lines = paths.iter().any(is_lines);
        let mut pictures = Self { labelling, reads_lines, ..Self::empty(flags)? };
        let is_data = matches!(pictures.labelling, Labelling::Found(_));
        if is_data && pictures.reads_lines {
            wrong_usage!(
                "paths on standard input have no labels; only `learn --label` gives them one"
            );
        }
        for path in paths.iter().filter(|path| !is_lines(path)) {
            let items = match is_data {
                true => pictures.list(path, session)?,
                false => pictures.list_or_defer(path, session),
            };
            pictures.items.extend(items);
        }
        Ok(pictures)
    }

    /// Lists one unlabelled input, which must be usable.
    pub fn open_one(path: &Path, flags: &PictureFlags, session: &Session) -> Result<Self> {
        let empty = Self::empty(flags)?;
        Ok(Self { items: empty.list(path, session)?, ..empty })
    }

    /// Lists the photographs of a table of boxes, which may be in `folder`.
    pub fn with_boxes(table: &Path, folder: Option<&Path>, flags: &PictureFlags) -> Result<Self> {
        Ok(Self { items: boxes(table, folder, false)?, ..Self::empty(flags)? })
    }

    fn empty(flags: &PictureFlags) -> Result<Self> {
        Ok(Self {
            items: Vec::new(),
            masks: Masks::open(flags.mask.as_deref())?,
            frame_step: flags.every.unwrap_or(NonZeroUsize::MIN),
            labelling: Labelling::None,
            reads_lines: false,
        })
    }

    pub fn origin(&self, index: usize) -> &Origin {
        &self.items[index].origin
    }

    /// Whether more paths are to come on standard input, each of which expects an answer.
    pub fn reads_lines(&self) -> bool {
        self.reads_lines
    }

    pub fn origins(&self) -> impl ExactSizeIterator<Item = &Origin> {
        self.items.iter().map(|item| &item.origin)
    }

    /// Every file that is read, masks included.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.items.iter().flat_map(|item| {
            let (file, own_mask) = match &item.content {
                Content::File(path) | Content::Video(path) => (Some(path.clone()), None),
                Content::Member(set, index) => {
                    (set.entries()[*index].path.clone(), set.entries()[*index].mask.clone())
                }
                Content::Unusable(_) => (None, None),
            };
            [file, own_mask, self.masks.file_for(&item.origin)].into_iter().flatten()
        })
    }

    /// Decodes the image that [`origins`](Self::origins) has at `index`.
    pub fn load(&self, index: usize) -> Result<Image<'static>> {
        let item = &self.items[index];
        self.masks.apply(item.decode()?, &item.origin)
    }

    pub(super) fn list_or_defer(&self, path: &Path, session: &Session) -> Vec<Item> {
        self.list(path, session).unwrap_or_else(|error| {
            let content = Content::Unusable(format!("{error:#}"));
            vec![Item { origin: Origin::of_file(path), content }]
        })
    }

    fn list(&self, path: &Path, session: &Session) -> Result<Vec<Item>> {
        let single = |content| vec![Item { origin: Origin::of_file(path), content }];
        let name = path.display();
        let mut items = match (InputKind::of(path)?, &self.labelling) {
            (InputKind::Model, _) => bail!("{name}: this is a model, where images were expected"),
            // A pipe, which can be read only once.
            (InputKind::Table, labelling)
                if !path.is_file() && !matches!(labelling, Labelling::Found(_)) =>
            {
                single(Content::File(path.to_owned()))
            }
            (InputKind::Table, _) => {
                bail!("{name}: this is not an image, a video or a list of images")
            }
            (InputKind::Image | InputKind::Video, Labelling::Found(_)) => wrong_usage!(
                "{name}: a single image or video has no label; give a folder of class folders \
                 or a manifest, or use `learn --label`"
            ),
            (InputKind::Image, _) => single(Content::File(path.to_owned())),
            (InputKind::Video, _) => single(Content::Video(path.to_owned())),
            (InputKind::Boxes, labelling) => {
                boxes(path, None, !matches!(labelling, Labelling::None))?
            }
            (_, Labelling::Found(options)) => {
                members(path, ImageSet::labelled(path, options)?, session)
            }
            _ => members(path, ImageSet::unlabelled(path)?, session),
        };
        for Item { origin, .. } in &mut items {
            match &self.labelling {
                Labelling::Given(label) => origin.label = Some(label.clone()),
                Labelling::Found(_) if origin.label.is_none() => {
                    bail!("{name}: a box on {} has no label", origin.name)
                }
                _ => {}
            }
        }
        Ok(items)
    }
}

impl Item {
    pub(super) fn decode(&self) -> Result<Image<'static>> {
        match &self.content {
            Content::File(path) => Ok(read_image(path)?),
            Content::Member(set, index) => Ok(set.load(*index)?),
            Content::Video(path) => bail!("{}: this is a video, not an image", path.display()),
            Content::Unusable(message) => bail!("{message}"),
        }
    }
}

fn members(root: &Path, set: ImageSet, session: &Session) -> Vec<Item> {
    set.notices().iter().for_each(|notice| session.notice(notice));
    let set = Arc::new(set);
    let folder = if root.is_dir() { root } else { root.parent().unwrap_or(root) };
    let item = |(index, entry): (usize, &fisherline_io::Entry)| {
        let stem = match &entry.path {
            Some(path) => stem_below(path, folder),
            None => stem_below(root, root).join(index.to_string()),
        };
        let (name, label, group) = (entry.name.clone(), entry.label.clone(), entry.group.clone());
        let origin = Origin { name, stem, label, group, ..Origin::default() };
        Item { origin, content: Content::Member(set.clone(), index) }
    };
    set.entries().iter().enumerate().map(item).collect()
}

/// An item for each photograph in a table of boxes or, if `one_by_one`, for each box.
fn boxes(table: &Path, folder: Option<&Path>, one_by_one: bool) -> Result<Vec<Item>> {
    let (photographs, mut items) = (read_boxes(table)?, Vec::new());
    let subfolder =
        image_subfolder(table, photographs.iter().map(|photograph| photograph.name.as_str()));
    let folder = folder.or(subfolder.as_deref());
    for photograph in photographs {
        let path = photograph.locate(table, folder)?;
        let stem = stem_below(&path, folder.or(table.parent()).unwrap_or(table));
        let mut push = |boxes: &[LabelledBox]| {
            let origin = Origin {
                stem: stem.clone(),
                label: boxes.first().and_then(|object| object.label.clone()),
                group: Some(photograph.name.clone()),
                boxes: boxes.iter().map(rectangle_of).collect(),
                ..Origin::of_file(&path)
            };
            items.push(Item { origin, content: Content::File(path.clone()) });
        };
        if one_by_one { photograph.boxes.chunks(1).for_each(push) } else { push(&photograph.boxes) }
    }
    Ok(items)
}
