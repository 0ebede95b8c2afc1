//! Furnished rooms made by rule and rendered with true depth and labels.
//!
//! ```
//! use panaural_staging::{Flaws, Shot, Stage};
//!
//! let stage = Stage::from_seed(7);
//! let pair = stage.photograph(&Shot { width: 128, baseline_m: 0.2, flaws: Flaws::camera(), seed: 7 });
//! assert_eq!(pair.top.dimensions(), pair.depth.dimensions());
//! ```

// Looks and lamps are drawn all the same, so that a seed gives the same room.
#![cfg_attr(not(feature = "photos"), allow(dead_code))]

mod architecture;
mod brief;
mod building;
#[cfg(feature = "photos")]
mod capture;
mod catalogue;
mod chance;
#[cfg(feature = "photos")]
mod damage;
#[cfg(feature = "photos")]
mod decor;
mod furnish;
mod furniture;
#[cfg(feature = "photos")]
mod lighting;
#[cfg(feature = "photos")]
mod mipmap;
mod occupancy;
#[cfg(feature = "photos")]
mod optics;
mod piece;
#[cfg(feature = "photos")]
mod render;
mod set;
mod stage;
mod texture;
#[cfg(feature = "photos")]
mod unkind;
#[cfg(feature = "photos")]
mod wide;

pub use self::piece::Piece;
pub use brief::{Brief, Shape, Size};
pub use building::{Building, Floor};
#[cfg(feature = "photos")]
pub use capture::{Flaws, Pair, Shot};
pub use catalogue::{Catalogue, CatalogueError, DEBIAN_FURNITURE, Share};
#[cfg(feature = "photos")]
pub use damage::damage;
#[cfg(feature = "photos")]
pub use decor::{Decor, Snapshot, Swatch};
pub use occupancy::Occupancy;
#[cfg(feature = "photos")]
pub use render::{DepthImage, View};
pub use stage::Stage;
#[cfg(feature = "photos")]
pub use unkind::Hardship;
#[cfg(feature = "photos")]
pub use wide::{WidePair, WideShot};
