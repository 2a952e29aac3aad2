//! Classes that may be one class, misspelt.

use std::collections::HashMap;

use fisherline::Label;
use unicode_normalization::UnicodeNormalization;

use crate::session::Session;

/// Points out two such `classes`, unless both were `known` before.
pub fn note_lookalikes(classes: &[Label], known: &[Label], session: &Session) {
    let is_kept = |letter: &char| !letter.is_whitespace() && !"_.".contains(*letter);
    let mut seen = HashMap::new();
    for label in classes.iter().filter(|label| matches!(label, Label::Text(_))) {
        let plain: String = label.to_string().to_lowercase().nfkc().filter(is_kept).collect();
        if let Some(other) = seen.insert(plain, label)
            && !(known.contains(other) && known.contains(label))
        {
            return session.notice(format_args!(
                "`{other}` and `{label}` are two classes, though they are spelt almost alike"
            ));
        }
    }
}
