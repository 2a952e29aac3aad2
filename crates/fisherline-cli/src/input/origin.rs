//! Where an image came from, and what the files made from it are called.

use std::path::{Component, Path, PathBuf};

use fisherline::detect::Rectangle;
use fisherline::preprocess::Frame;
use fisherline::{Image, Label, Shape};

use crate::session::Session;

/// Where an image came from, and what is known of it.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// What results and messages call it.
    pub name: String,
    /// A name without extension for the files that are made from it. It has no root and no `..`.
    pub stem: PathBuf,
    /// Its place in a video, from 0.
    pub frame: Option<usize>,
    pub label: Option<Label>,
    pub group: Option<String>,
    /// Where its objects are, if a table of boxes says so. A labelled image has at most one.
    pub boxes: Vec<Rectangle>,
}

impl Origin {
    pub(super) fn of_file(path: &Path) -> Self {
        Self { name: path.display().to_string(), stem: stem_below(path, path), ..Self::default() }
    }

    /// What the files made from this image or frame are called, and its mask is looked for as.
    pub fn file_stem(&self) -> PathBuf {
        let mut stem = self.stem.clone();
        stem.extend(self.frame.map(|frame| format!("{frame:06}")));
        stem
    }

    /// The label of an image that was listed with one.
    pub fn label(&self) -> &Label {
        self.label.as_ref().expect("labelled pictures have labels")
    }

    /// Says, for the first image that does not fill `frame`, what becomes of it.
    pub fn note_padding(&self, frame: &Frame, image: &Image, session: &Session) {
        if frame.pads(image.shape()) {
            session.notice_once("padding", || {
                let Shape { width, height, .. } = frame.shape();
                format!(
                    "{} has another aspect ratio than the model's {width}×{height}; such images \
                     are fitted inside the frame, and the rest counts as missing pixels",
                    self.name
                )
            });
        }
    }

    /// The name, with the frame if there is one.
    pub fn title(&self) -> String {
        self.frame
            .map_or_else(|| self.name.clone(), |frame| format!("{}, frame {frame}", self.name))
    }
}

/// What two names have in common if they are one file on some system, which may ignore case.
pub fn name_key(stem: &Path) -> String {
    stem.to_string_lossy().to_lowercase()
}

/// The way from `folder` down to `file` or, if there is none, the file's name; without extension.
pub(super) fn stem_below(file: &Path, folder: &Path) -> PathBuf {
    let descends = |way: &&Path| {
        way.file_name().is_some()
            && way.components().all(|part| matches!(part, Component::Normal(_)))
    };
    let name = Path::new(file.file_name().unwrap_or("image".as_ref()));
    let way = file.strip_prefix(folder).ok().filter(descends).unwrap_or(name);
    // Without its extension, `...png` would be `..`.
    match way.file_stem() {
        Some(stem) if stem != "." && stem != ".." => way.with_file_name(stem),
        _ => way.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_never_leaves_its_folder() {
        for (file, folder, stem) in [
            ("set/a/1.png", "set", "a/1"),
            ("set/../../secret/1.png", "set", "1"),
            ("/etc/1.png", "", "1"),
            ("a/1.png", "a/1.png", "1"),
            ("a/..", "a", "image"),
            ("a/...png", "a", "...png"),
        ] {
            assert_eq!(stem_below(file.as_ref(), folder.as_ref()), Path::new(stem));
        }
    }
}
