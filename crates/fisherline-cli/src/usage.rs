//! Wrong usage that only the model or the data reveals.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

/// Arguments that cannot go together, or cannot go with this kind of model or data.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongUsage(pub String);

/// Returns from the function with [`WrongUsage`].
macro_rules! wrong_usage {
    ($($message:tt)*) => {
        return Err($crate::usage::WrongUsage(format!($($message)*)).into())
    };
}
pub(crate) use wrong_usage;

/// Fails if any of a group of flags, whose fields are named as the flags are, was given.
pub fn refuse_flags(flags: &impl Serialize, reason: &str) -> Result<()> {
    let fields = serde_json::to_value(flags)?;
    let is_given = |value: &Value| !(value.is_null() || *value == false || *value == json!([]));
    match fields.as_object().into_iter().flatten().find(|(_, value)| is_given(value)) {
        Some((name, _)) => wrong_usage!("--{} {reason}", name.replace('_', "-")),
        None => Ok(()),
    }
}
