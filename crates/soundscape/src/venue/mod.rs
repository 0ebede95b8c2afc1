//! The room of one scene, made ready for sound.

mod measured;
mod survey;

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use panaural_acoustics::{Engine, Quality, Settings, Waves};
use panaural_room::raycast::Bvh;
use panaural_room::{Class, FreeAir, Material, Room};
use panaural_signal::{Band, PerBand};
use panaural_staging::{Brief, Size, Stage};
use panaural_table::spelling::advice;

pub use self::measured::MeasuredRoom;
use crate::Result;
use crate::error::impossible;
use crate::recipe::{SHAPES, SIZES};
use crate::scene::SceneRoom;

/// The plan is cut this far above the floor, which meets most furniture.
const CUT_HEIGHT_M: f32 = 0.42;

pub enum Venue {
    Simulated(Box<Engine>),
    Measured(Arc<MeasuredRoom>),
}

/// What a file among a recipe's rooms holds.
#[derive(Clone)]
pub enum Opened {
    Model(Arc<Room>),
    Measured(Arc<MeasuredRoom>),
}

/// What positions are found and checked with.
#[derive(Clone, Copy)]
pub enum Ground<'a> {
    Air(&'a FreeAir),
    Measured(&'a MeasuredRoom),
}

impl Venue {
    /// `opened` is the file that the room names, if any. `visit` sees the room before the engine is made.
    pub fn new<T>(
        drawn: &SceneRoom,
        opened: Option<&Opened>,
        seed: u64,
        waves: Option<Waves>,
        visit: impl FnOnce(Ground) -> Result<T>,
    ) -> Result<(Self, T)> {
        let mut room = match (drawn, opened) {
            (_, Some(Opened::Measured(room))) => {
                return Ok((Self::Measured(room.clone()), visit(Ground::Measured(room))?));
            }
            (_, Some(Opened::Model(room))) => Room::clone(room),
            (SceneRoom::Shoebox { size_m, material, absorption, scattering, .. }, None) => shoebox(
                *size_m,
                material.as_deref(),
                *absorption,
                drawn.image_order().map_or(*scattering, |_| Some(0.0)),
            )?,
            (SceneRoom::Staged { seed, size, shape, .. }, None) => {
                staged_room(*seed, size.as_deref(), shape.as_deref())?
            }
            (SceneRoom::File { .. } | SceneRoom::Measured { .. }, None) => {
                unreachable!("a room's file is opened first")
            }
        };
        if let Some(t30_s) = drawn.t30_s() {
            let asked = Band::Hz125..=Band::Hz4000;
            room.t30_s = Some(PerBand::from_fn(|band| asked.contains(&band).then_some(t30_s as f32)));
        }
        let air = FreeAir::new(&room, &Bvh::new(&room.mesh))?;
        let visited = visit(Ground::Air(&air))?;
        let usual = Settings { seed, waves: waves.filter(|_| drawn.image_order().is_none()), ..Settings::default() };
        let settings = Settings { image_order: drawn.image_order().unwrap_or(usual.image_order), ..usual };
        Ok((
            Self::Simulated(
                Engine::in_air(
                    air,
                    if matches!(drawn, SceneRoom::Staged { .. }) { Quality::Draft } else { Quality::Batch },
                    settings,
                )?
                .into(),
            ),
            visited,
        ))
    }

    pub fn air(&self) -> Option<&FreeAir> {
        if let Self::Simulated(engine) = self { Some(engine.air()) } else { None }
    }

    /// Lines that draw the room from above. A measured point is a line of no length.
    pub fn outline(&self, array: Vec3) -> Vec<[Vec2; 2]> {
        match self {
            Self::Measured(room) => room.heard_at(array).map(|(_, point)| [point.truncate(); 2]).collect(),
            Self::Simulated(engine) => {
                let room = engine.room();
                let cut = |corners: [Vec3; 3], height: f32| {
                    let mut crossings = (0..3).filter_map(|side| {
                        let (from, to) = (corners[side], corners[(side + 1) % 3]);
                        let share = (height - from.z) / (to.z - from.z);
                        ((from.z < height) != (to.z < height)).then(|| from.lerp(to, share).truncate())
                    });
                    Some([crossings.next()?, crossings.next()?])
                };
                let heights = [room.mesh.bounds().min.z + CUT_HEIGHT_M, array.z];
                let triangles = room.mesh.triangles.iter().map(|triangle| room.mesh.corners(triangle));
                triangles.flat_map(|corners| heights.map(|height| cut(corners, height))).flatten().collect()
            }
        }
    }
}

/// Unless told, floor, walls and ceiling have their classes' materials, which scatter as furniture would.
fn shoebox(size_m: Vec3, material: Option<&str>, absorption: Option<f64>, scattering: Option<f64>) -> Result<Room> {
    let named = material.map(Material::built_in).transpose()?;
    let mut room = Room::shoebox(size_m, &Class::Wall.default_material())?;
    for surface in &mut room.surfaces {
        let material = named.clone().unwrap_or_else(|| surface.class.unwrap_or(Class::Wall).default_material());
        let unless_given = |given: Option<f64>, own| given.map_or(own, |given| PerBand::splat(given as f32));
        let (absorption, scattering) =
            (unless_given(absorption, material.absorption), unless_given(scattering, material.scattering));
        surface.material = material.refaced(&material.name, absorption, scattering);
    }
    Ok(room)
}

/// The room of a recipe's `{ staged = true }` with this seed. Its listener is where the camera would be, clear of the
/// furniture.
pub fn staged_room(seed: u64, size: Option<&str>, shape: Option<&str>) -> Result<Room> {
    let stage = stage(seed, size, shape)?;
    let mut room = stage.room();
    room.positions.insert("listener".into(), (stage.camera * 1000.0).round() / 1000.0);
    Ok(room)
}

pub(crate) fn stage(seed: u64, size: Option<&str>, shape: Option<&str>) -> Result<Stage> {
    fn named<T: Copy>(choices: &[(&str, T)], name: Option<&str>, usual: T) -> Result<T> {
        let Some(name) = name else { return Ok(usual) };
        let found = choices.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
        found.ok_or_else(|| {
            impossible(format!(
                "no staged room is `{name}`; {}",
                advice(name, &Vec::from_iter(choices.iter().map(|each| each.0)))
            ))
        })
    }
    let mut rng = Rng::with_seed(seed);
    let brief = Brief::draw(&mut rng);
    let (size, shape) = (named(&SIZES, size, brief.size)?, named(&SHAPES, shape, brief.shape)?);
    let pillar = brief.pillar && matches!(size, Size::Large | Size::Hall);
    Ok(Stage::new(Brief { size, shape, pillar, ..brief }, rng.u64(..)))
}
