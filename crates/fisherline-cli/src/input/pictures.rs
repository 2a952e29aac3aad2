//! The images that a command was given, listed but not yet decoded.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use anyhow::{Result, bail};
use fisherline::{Image, Label};
use fisherline_io::{
    BoxedImage, Boxes, ImageSet, Input, InputKind, LabelledBox, SetOptions, TableOptions,
    read_image,
};

use super::masks::Masks;
use super::origin::{Origin, stem_below};
use super::photographs::Photographs;
use super::{FileFlags, PictureFlags, STANDARD_INPUT, rectangle_of};
use crate::session::Session;
use crate::usage::wrong_usage;

pub(super) enum Content {
    File(PathBuf),
    /// A photograph that other items need too.
    Shared(Arc<Photographs>, PathBuf),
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

impl Labelling {
    fn options(&self) -> Option<&SetOptions> {
        if let Self::Found(options) = self { Some(options) } else { None }
    }
}

/// Image files, folders, manifests, arrays and videos as one sequence.
pub struct Pictures {
    pub(super) items: Vec<Item>,
    pub(super) masks: Masks,
    pub(super) frame_step: NonZeroUsize,
    labelling: Labelling,
    /// How manifests and tables of boxes were saved.
    form: TableOptions,
    reads_lines: bool,
}

impl Pictures {
    /// Lists `paths`. Labelled data must all be usable; other inputs are skipped in their turn.
    pub fn open(
        paths: &[PathBuf],
        labelling: Labelling,
        flags: &PictureFlags,
        form: &FileFlags,
        session: &Session,
    ) -> Result<Self> {
        form.check_use(paths)?;
        let is_lines = |path: &PathBuf| path.as_os_str() == STANDARD_INPUT;
        let reads_lines = paths.iter().any(is_lines);
        let mut pictures =
            Self { labelling, reads_lines, form: form.options(), ..Self::empty(flags)? };
        let is_data = matches!(pictures.labelling, Labelling::Found(_));
        if is_data && pictures.reads_lines {
            wrong_usage!(
                "paths on standard input have no labels; only `learn --label` gives them one"
            );
        }
        for path in paths.iter().filter(|path| !is_lines(path)) {
            let items = match is_data {
                true => pictures.list(form.open(path)?, None, session)?,
                false => pictures.list_or_defer(path, session),
            };
            pictures.items.extend(items);
        }
        Ok(pictures)
    }

    /// Lists one input, which must be usable.
    pub fn of_input(
        input: Input,
        labelling: Labelling,
        flags: &PictureFlags,
        session: &Session,
    ) -> Result<Self> {
        let empty = Self { labelling, ..Self::empty(flags)? };
        Ok(Self { items: empty.list(input, None, session)?, ..empty })
    }

    /// Lists the photographs of a table of boxes, which may be in `folder`.
    pub fn with_boxes(
        table: Input,
        folder: Option<&Path>,
        flags: &PictureFlags,
        session: &Session,
    ) -> Result<Self> {
        let empty = Self::empty(flags)?;
        Ok(Self { items: empty.list(table, folder, session)?, ..empty })
    }

    fn empty(flags: &PictureFlags) -> Result<Self> {
        Ok(Self {
            items: Vec::new(),
            masks: Masks::open(flags.mask.as_deref())?,
            frame_step: flags.every.unwrap_or(NonZeroUsize::MIN),
            labelling: Labelling::None,
            form: TableOptions::default(),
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

    /// Whether some images are the boxes of a table, so that a file's name does not identify them.
    pub fn has_boxes_as_images(&self) -> bool {
        matches!(self.labelling, Labelling::NoneByBox)
            && self.origins().any(|origin| !origin.boxes.is_empty())
    }

    pub fn origins(&self) -> impl ExactSizeIterator<Item = &Origin> {
        self.items.iter().map(|item| &item.origin)
    }

    /// Every file that is read, masks included.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.items.iter().flat_map(|item| {
            let (file, own_mask) = match &item.content {
                Content::File(path) | Content::Shared(_, path) | Content::Video(path) => {
                    (Some(path.clone()), None)
                }
                Content::Member(set, index) => {
                    (set.entries()[*index].path.clone(), set.entries()[*index].mask.clone())
                }
                Content::Unusable(_) => (None, None),
            };
            let is_video = matches!(item.content, Content::Video(_));
            file.into_iter().chain(own_mask).chain(self.masks.files_for(&item.origin, is_video))
        })
    }

    /// Decodes the image that [`origins`](Self::origins) has at `index`.
    pub fn load(&self, index: usize) -> Result<Image<'static>> {
        let item = &self.items[index];
        self.masks.apply(item.decode()?, &item.origin)
    }

    pub(super) fn list_or_defer(&self, path: &Path, session: &Session) -> Vec<Item> {
        let list = || self.list(Input::open(path, &self.form)?, None, session);
        list().unwrap_or_else(|error| {
            let content = Content::Unusable(format!("{error:#}"));
            vec![Item { origin: Origin::of_file(path), content }]
        })
    }

    /// A table of boxes looks for its photographs in `folder` first.
    fn list(&self, input: Input, folder: Option<&Path>, session: &Session) -> Result<Vec<Item>> {
        let path = &input.path().to_owned();
        let single = |content| vec![Item { origin: Origin::of_file(path), content }];
        let name = path.display();
        let mut items = match (input.kind(), &self.labelling) {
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
            (InputKind::Boxes, labelling) => boxes(input, labelling, folder, session)?,
            (_, labelling) => {
                members(path, ImageSet::from_input(input, labelling.options())?, session)
            }
        };
        for Item { origin, .. } in &mut items {
            self.masks.expect(origin);
            if let Labelling::Given(label) = &self.labelling {
                origin.label = Some(label.clone());
            }
        }
        Ok(items)
    }
}

impl Item {
    pub(super) fn decode(&self) -> Result<Image<'static>> {
        match &self.content {
            Content::File(path) => Ok(read_image(path)?),
            Content::Shared(photographs, path) => photographs.read(path),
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

/// An item for each photograph in a table of boxes or, with a labelling, for each box in the order
/// of the rows.
fn boxes(
    table: Input,
    labelling: &Labelling,
    folder: Option<&Path>,
    session: &Session,
) -> Result<Vec<Item>> {
    let Boxes { photographs, folder, notices } =
        Boxes::from_input(table, labelling.options(), folder)?;
    notices.iter().for_each(|notice| session.notice(notice));
    let origin = |photograph: &BoxedImage, boxes: &[LabelledBox]| Origin {
        stem: stem_below(&photograph.path, &folder),
        boxes: boxes.iter().map(rectangle_of).collect(),
        ..Origin::of_file(&photograph.path)
    };
    if matches!(labelling, Labelling::None) {
        let item = |photograph: &BoxedImage| Item {
            origin: origin(photograph, &photograph.boxes),
            content: Content::File(photograph.path.clone()),
        };
        return Ok(photographs.iter().map(item).collect());
    }

    let mut rows: Vec<_> = (photographs.iter())
        .flat_map(|photograph| photograph.boxes.iter().map(move |object| (photograph, object)))
        .collect();
    rows.sort_by_key(|(_, object)| object.line);
    let shared = Arc::new(Photographs::default());
    let item = |(photograph, object): (&BoxedImage, &LabelledBox)| Item {
        origin: Origin {
            label: object.label.clone(),
            group: Some(object.group.as_ref().unwrap_or(&photograph.name).clone()),
            ..origin(photograph, slice::from_ref(object))
        },
        content: match photograph.boxes.len() {
            1 => Content::File(photograph.path.clone()),
            _ => Content::Shared(shared.clone(), photograph.path.clone()),
        },
    };
    Ok(rows.into_iter().map(item).collect())
}
