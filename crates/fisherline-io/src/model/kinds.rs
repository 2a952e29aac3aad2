//! The kinds of model, and the names under which files record them.

use fisherline::state::State;

use crate::Cause;
use crate::error::{quoted, refuse};

macro_rules! models {
    ($($(#[$doc:meta])* $variant:ident($model:ty) = $kind:literal,)*) => {
        /// Any model that a file can hold.
        #[derive(Clone)]
        #[allow(clippy::large_enum_variant, reason = "a program holds a model or two")]
        pub enum Model {
            $($(#[$doc])* $variant($model),)*
        }

        impl Model {
            /// `"exact"`, `"robust"`, `"boosted"` or `"detector"`.
            pub fn kind(&self) -> &'static str {
                match *self {
                    $(Self::$variant(_) => $kind,)*
                }
            }

            /// The model taken apart, as its file holds it.
            pub fn to_state(&self) -> State {
                match *self {
                    $(Self::$variant(ref model) => model.to_state(),)*
                }
            }

            /// Puts a model of this [`kind`](Self::kind) together again, checking all of it.
            pub fn from_state(kind: &str, _state: State) -> Result<Self, Cause> {
                match kind {
                    $($kind => Ok(Self::$variant(<$model>::from_state(_state)?)),)*
                    "" => refuse!("the model has no kind"),
                    _ => refuse!("the model is of an unknown kind, {}; upgrade fisherline", quoted(kind)),
                }
            }
        }

        $(impl From<$model> for Model {
            fn from(model: $model) -> Self {
                Self::$variant(model)
            }
        })*
    };
}

models! {
    /// Robust incremental LDA on images.
    Robust(fisherline::RobustLda) = "robust",
    /// Exact LDA on a table.
    Exact(fisherline::ExactLda) = "exact",
    /// Boosted LDA on a table or on images.
    Boosted(fisherline::boost::BoostedLda) = "boosted",
    /// A detector of objects in photographs.
    Detector(fisherline::detect::Detector) = "detector",
}
