//! What can go wrong in the mathematics.

/// The result of any fallible step of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be fitted, updated, applied or restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("{name} {requirement}")]
    Setting {
        /// The name of the setting.
        name: &'static str,
        /// What it has to be, such as "must be between 0 and 1".
        requirement: String,
    },
    /// The data does not suit the model or the request.
    #[error("{0}")]
    Input(String),
    /// The data holds NaN or infinity.
    #[error("the input contains {} at row {row}, column {column} (counting from 0)",
        if value.is_nan() { "NaN" } else { "infinity" })]
    NotFinite {
        /// The row of the first such value, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
        /// The value itself.
        value: f64,
    },
    /// A saved state contradicts itself.
    #[error("the model is damaged: {0}")]
    Damaged(String),
    /// A factorisation failed on the named matrix.
    #[error("{0} could not be factorised; the values may be too large")]
    Numerical(&'static str),
    /// [`Progress`](crate::Progress) asked for a stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Fails with [`Error::Setting`] unless `holds`.
    pub(crate) fn check_setting(holds: bool, name: &'static str, requirement: &str) -> Result<()> {
        holds
            .then_some(())
            .ok_or_else(|| Self::Setting { name, requirement: requirement.to_owned() })
    }

    /// Fails with [`Error::Damaged`] unless `holds`.
    pub(crate) fn check_state(holds: bool, fault: &str) -> Result<()> {
        holds.then_some(()).ok_or_else(|| Self::Damaged(fault.to_owned()))
    }
}
