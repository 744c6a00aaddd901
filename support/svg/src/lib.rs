//! Shapes and text as SVG, for the book's figures and the benchmark's plots.
//!
//! A class gives a shape its look: see `book/theme/styles/figures.css`. The SVG goes into the page itself,
//! and not into a file, so that it takes the theme's colours.

#![warn(missing_docs)]

mod drawing;
mod escape;

pub use drawing::{Drawing, Point, WIDTH};
pub use escape::escape;
