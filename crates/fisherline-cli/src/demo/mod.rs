//! The generated pictures and tables that `fisherline demo` works on.

pub mod material;
pub mod occluders;
pub mod poster;
mod scenery;
pub mod toys;
mod tracer;
