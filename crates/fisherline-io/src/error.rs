//! What can go wrong with a file, and how messages quote what was found in it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file, and why it could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file, as the caller named it.
    pub path: PathBuf,
    /// What went wrong.
    pub cause: Cause,
}

/// Why reading or writing failed.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// The operating system refused.
    #[error("{}", without_code(.0))]
    Io(io::Error),
    /// The content is damaged, ambiguous, past a limit or not what was asked for.
    #[error("{0}")]
    Content(String),
}

/// "no such file or directory", from "No such file or directory (os error 2)".
fn without_code(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map(|(words, _)| words.to_lowercase()).unwrap_or(text)
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<String> for Cause {
    fn from(message: String) -> Self {
        Self::Content(message)
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        Self::Content(message.to_owned())
    }
}

impl From<fisherline::Error> for Cause {
    fn from(error: fisherline::Error) -> Self {
        Self::Content(error.to_string())
    }
}

/// Returns early with a formatted [`Cause::Content`].
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Cause::Content(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// Adds the file to a cause.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, C: Into<Cause>> At<T> for Result<T, C> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error { path: path.to_owned(), cause: cause.into() })
    }
}

/// Text from a file as a message shows it: in backticks, short, and without control characters.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let visible = |letter: char| match letter.is_control() {
        true => letter.escape_default().to_string(),
        false => letter.to_string(),
    };
    let start: String = text.chars().take(SHOWN).map(visible).collect();
    format!("`{start}{}`", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// Puts the name of their file before `notices`, as an [`Error`] does.
pub(crate) fn notices_at(path: &Path, notices: impl IntoIterator<Item = String>) -> Vec<String> {
    notices.into_iter().map(|notice| format!("{}: {notice}", path.display())).collect()
}

/// The first few of `items` and how many follow, for a message.
pub fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(12).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
