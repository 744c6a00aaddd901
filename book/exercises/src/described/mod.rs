//! A teacher's exercise, whose cases are a [`Plan`](book_plan::Plan) and whose right results are a
//! reference kernel's.

mod compare;
mod judge;
mod trial;

pub use judge::judge;
