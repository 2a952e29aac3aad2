//! The generated pictures and tables that `fisherline demo` works on.

mod occluders;
mod scenery;
mod toys;
mod tracer;
