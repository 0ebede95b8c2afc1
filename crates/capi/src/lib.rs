//! Rooms in real time, through C. `include/panaural.h` is made from this file.
//!
//! Every pointer must be null, or valid for what its description says.
#![allow(clippy::missing_safety_doc)]

mod handles;
mod status;

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::sync::{Mutex, PoisonError, TryLockError};

use glam::Vec3;
use panaural_acoustics::Directivity;
use panaural_acoustics::live::{Live, Mixer, Setup, SourceId};
use panaural_job::Error;
use panaural_room::{Change, EditableRoom, Material, Mesh, Room, Surface};
use panaural_spatial::{Hrtf, Microphone};

use self::PanauralStatus::{Argument, Busy, Null, Panicked};
use self::handles::Open;
use self::status::guarded;
pub use self::status::{PanauralStatus, panaural_last_error};

/// An open room. It is never 0.
pub type PanauralRoom = u64;
/// A source in one room. It is never 0.
pub type PanauralSource = u32;

/// In metres, in the room's frame: right-handed, with +z up.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PanauralVector {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PanauralSetup {
    pub sample_rate: u32,
    /// The frames of every block, from 16 to 8192.
    pub block_frames: u32,
    /// Up to 256.
    pub most_sources: u32,
    /// The share of one core that the simulation may take, from 0.01 to 1.
    pub budget: f32,
    /// "binaural", or "foa" and "hoa2" to "hoa7" for AmbiX. Null is binaural.
    pub microphone: *const c_char,
    /// The path of a SOFA file for binaural, or null for the built-in head.
    pub hrtf: *const c_char,
}

impl From<PanauralVector> for Vec3 {
    fn from(PanauralVector { x, y, z }: PanauralVector) -> Self {
        Self::new(x, y, z)
    }
}

unsafe fn text<'a>(pointer: *const c_char) -> Result<Option<&'a str>, PanauralStatus> {
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Argument)).transpose()
}

unsafe fn list<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T], PanauralStatus> {
    (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) }).ok_or(Null)
}

unsafe fn start(
    room: &Room,
    file: Option<EditableRoom>,
    setup: *const PanauralSetup,
    opened: *mut PanauralRoom,
) -> Result<(), PanauralStatus> {
    let (setup, opened) = unsafe { (setup.as_ref().ok_or(Null)?, opened.as_mut().ok_or(Null)?) };
    let name = unsafe { text(setup.microphone) }?.unwrap_or("binaural");
    let microphone = match (Microphone::named(name), unsafe { text(setup.hrtf) }?) {
        (Some(Microphone::Binaural(_)), Some(path)) => {
            Microphone::Binaural(Hrtf::read_sofa(Path::new(path)).map_err(Error::from)?)
        }
        (Some(microphone), None) => microphone,
        _ => {
            return Err(Error::malformed(format!(
                "the microphone is one of {}, and only binaural takes an HRTF",
                Microphone::NAMES
            ))
            .into());
        }
    };
    let (block_frames, most_sources) = (setup.block_frames as usize, setup.most_sources as usize);
    let (live, mixer) = Live::start(
        room,
        &Setup { microphone, rate: setup.sample_rate, block_frames, most_sources, budget: setup.budget },
    )?;
    *opened = handles::register(Open { live, mixer: Mutex::new(mixer), file: Mutex::new(file) })?;
    Ok(())
}

fn with_mixer(room: PanauralRoom, call: impl FnOnce(&mut Mixer) -> Result<(), PanauralStatus>) -> PanauralStatus {
    guarded(|| {
        handles::with(room, |open| match open.mixer.try_lock() {
            Ok(mut mixer) => call(&mut mixer),
            Err(TryLockError::WouldBlock) => Err(Busy),
            Err(TryLockError::Poisoned(_)) => Err(Panicked),
        })
    })
}

/// 48 kHz, blocks of 256, 64 sources, binaural, and a quarter of a core.
#[unsafe(no_mangle)]
pub extern "C" fn panaural_default_setup() -> PanauralSetup {
    let none = std::ptr::null();
    PanauralSetup {
        sample_rate: 48_000,
        block_frames: 256,
        most_sources: 64,
        budget: 0.25,
        microphone: none,
        hrtf: none,
    }
}

/// Opens a room's folder, its TOML file or a mesh, by its path in UTF-8, and starts its simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn panaural_open(
    path: *const c_char,
    setup: *const PanauralSetup,
    room: *mut PanauralRoom,
) -> PanauralStatus {
    guarded(|| {
        let file = EditableRoom::open(Path::new(unsafe { text(path) }?.ok_or(Null)?)).map_err(Error::from)?;
        unsafe { start(&file.file.room.clone(), Some(file), setup, room) }
    })
}

/// As `panaural_open`, from triangles. `corners` has three indices into `vertices` for each triangle, and `materials` the
/// name of a built-in material for each. Holes are closed, as in a mesh's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn panaural_open_triangles(
    vertices: *const PanauralVector,
    vertex_count: u32,
    corners: *const u32,
    materials: *const *const c_char,
    triangle_count: u32,
    setup: *const PanauralSetup,
    room: *mut PanauralRoom,
) -> PanauralStatus {
    guarded(|| {
        let (vertices, count) = (unsafe { list(vertices, vertex_count as usize) }?, triangle_count as usize);
        let mut mesh = Mesh::default();
        for (indices, &name) in
            unsafe { list(corners, 3 * count)?.as_chunks::<3>().0.iter().zip(list(materials, count)?) }
        {
            let [a, b, c] =
                indices.map(|index| vertices.get(index as usize).map(|&vertex| Vec3::from(vertex)).ok_or(Argument));
            let surface = mesh.surface(unsafe { text(name) }?.ok_or(Null)?);
            mesh.add_triangle(surface, [a?, b?, c?]);
        }
        let surface = |name: &String| Ok(Surface::new(name, None, Material::built_in(name)?));
        let surfaces = mesh.surface_names.iter().map(surface).collect::<Result<Vec<_>, Error>>()?;
        let mut made = Room::from_mesh(mesh, surfaces).map_err(Error::from)?;
        made.close_holes().map_err(Error::from)?;
        unsafe { start(&made, None, setup, room) }
    })
}

/// Waits for the calls that are under way on the room, and frees it.
#[unsafe(no_mangle)]
pub extern "C" fn panaural_close(room: PanauralRoom) -> PanauralStatus {
    guarded(|| handles::close(room))
}

/// `directivity` is "omni", "cardioid", "talker" or the like, or the path of a SOFA or CSV file. Null is omni.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn panaural_add_source(
    room: PanauralRoom,
    position: PanauralVector,
    directivity: *const c_char,
    source: *mut PanauralSource,
) -> PanauralStatus {
    guarded(|| {
        let (name, source) = unsafe { (text(directivity)?.unwrap_or("omni"), source.as_mut().ok_or(Null)?) };
        let directivity = Directivity::chosen(Path::new(name)).map_err(Error::from)?;
        *source = handles::with(room, |open| Ok(open.live.add_source(position.into(), directivity)?))?.0;
        Ok(())
    })
}

/// Its reverberation rings on.
#[unsafe(no_mangle)]
pub extern "C" fn panaural_remove_source(room: PanauralRoom, source: PanauralSource) -> PanauralStatus {
    guarded(|| handles::with(room, |open| Ok(open.live.remove_source(SourceId(source))?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn panaural_move_source(
    room: PanauralRoom,
    source: PanauralSource,
    position: PanauralVector,
    facing: PanauralVector,
) -> PanauralStatus {
    guarded(|| {
        handles::with(room, |open| Ok(open.live.move_source(SourceId(source), position.into(), facing.into())?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn panaural_move_listener(
    room: PanauralRoom,
    position: PanauralVector,
    facing: PanauralVector,
    up: PanauralVector,
) -> PanauralStatus {
    guarded(|| handles::with(room, |open| Ok(open.live.move_listener(position.into(), facing.into(), up.into())?)))
}

/// Opens one of the room file's `[[doors]]` by a share of its width, from 0 to 1. It builds the room anew, so call it when
/// the door has moved and not in every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn panaural_open_door(room: PanauralRoom, name: *const c_char, share: f32) -> PanauralStatus {
    guarded(|| {
        let change = Change::Open { name: unsafe { text(name) }?.ok_or(Null)?.to_owned(), open: share };
        handles::with(room, |open| {
            let mut file = open.file.lock().unwrap_or_else(PoisonError::into_inner);
            let old = file.as_ref().ok_or_else(|| Error::malformed("a room of triangles has no doors"))?;
            let changed = old.with_change(&change).map_err(Error::from)?;
            open.live.set_room(&changed.file.room)?;
            *file = Some(changed);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn panaural_set_budget(room: PanauralRoom, budget: f32) -> PanauralStatus {
    guarded(|| handles::with(room, |open| Ok(open.live.set_budget(budget)?)))
}

/// Waits until nothing moves and the simulation has refined it all, for a loading screen or for rendering offline.
#[unsafe(no_mangle)]
pub extern "C" fn panaural_settle(room: PanauralRoom) -> PanauralStatus {
    guarded(|| handles::with(room, |open| Ok(open.live.settle()?)))
}

/// An audio call: gives a source its next block, of one channel. A source that is given none is silent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn panaural_feed(
    room: PanauralRoom,
    source: PanauralSource,
    samples: *const f32,
    frames: u32,
) -> PanauralStatus {
    with_mixer(room, |mixer| {
        let samples = unsafe { list(samples, frames as usize) }?;
        let input =
            Some(mixer.input(SourceId(source))?).filter(|input| input.len() == samples.len()).ok_or(Argument)?;
        input.copy_from_slice(samples);
        Ok(())
    })
}

/// An audio call: overwrites one block, with the microphone's channels interleaved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn panaural_render(
    room: PanauralRoom,
    samples: *mut f32,
    frames: u32,
    channels: u32,
) -> PanauralStatus {
    with_mixer(room, |mixer| {
        let (frames, channels) = (frames as usize, channels as usize);
        if samples.is_null() || (frames, channels) != mixer.block_shape() {
            return Err(if samples.is_null() { Null } else { Argument });
        }
        let samples = unsafe { std::slice::from_raw_parts_mut(samples, frames * channels) };
        for (channel, block) in mixer.render().iter().enumerate() {
            samples[channel..].iter_mut().step_by(channels).zip(block).for_each(|(sample, own)| *sample = *own);
        }
        Ok(())
    })
}
