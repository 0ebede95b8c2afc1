//! The image source method, which gives the first mirror reflections exactly.

mod routes;
mod sequences;
mod tree;

pub use self::routes::routes;
pub use self::sequences::{Images, Sequence};
pub use self::tree::Branch;
