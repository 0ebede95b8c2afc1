//! Sound fields and the microphones that hear them.
//!
//! A [`SoundField`] is what reaches one point. [`render`] turns it into the impulse response that a [`Microphone`]
//! records there. A microphone has a frame of its own: +x ahead, +y to the left, +z up.
//!
//! ```
//! use glam::{Quat, Vec3};
//! use panaural_spatial::{Microphone, SoundField, render};
//!
//! let field = SoundField::free_field(Vec3::new(0.0, 2.0, 0.0));
//! let microphone = Microphone::named("foa").unwrap();
//! let response = render(&field, &microphone, Quat::IDENTITY, 48_000, 0);
//! assert_eq!(response.channel_count(), 4);
//! ```

pub mod ambisonics;
mod array;
pub mod block;
mod crossfade;
mod field;
mod hrtf;
mod matrix;
pub mod measured;
mod microphone;
mod part;
mod pickup;
pub use part::{Part, UnknownPart};
pub mod radiation;
mod render;
pub mod response_layout;
mod sinc;
mod sofa;
pub mod sphere;

use glam::Quat;
use panaural_signal::vectorised;

pub use array::{Array, ArrayError, Capsule, FIRST_ORDER_PATTERNS};
pub use crossfade::CrossfadeShelf;
pub use field::{Arrival, LateField, LowBand, NoiseKey, SPEED_OF_SOUND, Sector, SoundField};
pub use hrtf::{HeadResponse, Hrtf, HrtfError, MeasuredHead};
pub use matrix::{FilterMatrix, MatrixStream};
pub use microphone::Microphone;
pub use pickup::Pickup;
pub use render::{Renderer, render};

/// The sample rates, in Hz, that responses are rendered at.
pub const RATES: std::ops::RangeInclusive<u32> = 8_000..=192_000;

/// Turns +x to the left by the yaw, and up by the pitch.
pub fn turned(yaw_deg: f32, pitch_deg: f32) -> Quat {
    Quat::from_rotation_z(yaw_deg.to_radians()) * Quat::from_rotation_y(-pitch_deg.to_radians())
}

/// Runs with the widest vectors that hold no more than eight numbers.
fn in_eights<Work: pulp::WithSimd>(work: Work) -> Work::Output {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return pulp::Simd::vectorize(avx2, work);
    }
    pulp::Arch::new().dispatch(work)
}
