//! CPU time and memory beside the peers.

pub mod acoustics;
pub mod depth;
pub mod footage;
pub mod live;
pub mod measuring;
pub mod motion;
pub mod python;
pub mod scale;
pub mod scan;
pub mod soundscape;
pub mod synthesis;
pub mod viewer;
