//! The mathematics of the exact model, from its statistics to its answers.

mod algebra;
mod degenerate;
mod formulas;
mod hardware;
mod learning;
mod streams;
mod support;
