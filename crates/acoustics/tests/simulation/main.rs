//! The simulator against laws and against inputs that trouble other tools, through to the rendered response.

mod calibration;
mod decays;
mod diffraction;
mod directivity;
mod laws;
mod meshes;
mod parts;
mod reflections;
mod tails;
mod walls;
mod waves;

use glam::{Quat, Vec2, Vec3};
use panaural_acoustics::{Settings, Simulator, Source};
use panaural_room::{Material, Mesh, Room, Surface};
use panaural_signal::analysis::{Parameters, analyze_band};
use panaural_signal::{Band, PerBand};
use panaural_spatial::{Microphone, SoundField, render};

const RATE: u32 = 48_000;
const OCTAVES: [Band; 6] = [Band::Hz125, Band::Hz250, Band::Hz500, Band::Hz1000, Band::Hz2000, Band::Hz4000];
const BOX: Vec3 = Vec3::new(6.0, 4.0, 3.0);
const HERE: Vec3 = Vec3::new(1.2, 1.1, 1.5);
const THERE: Vec3 = Vec3::new(4.3, 2.9, 1.2);

fn without_air(mut room: Room) -> Room {
    room.air.absorbs = false;
    room
}

fn shoebox(size: Vec3, absorption: f32, scattering: f32) -> Room {
    without_air(Room::shoebox(size, &Material::uniform(absorption, scattering)).unwrap())
}

/// Its inner corner is at 4,3.
fn l_shaped(absorption: f32, scattering: f32) -> Room {
    let outline = [[0.0, 0.0], [8.0, 0.0], [8.0, 3.0], [4.0, 3.0], [4.0, 6.0], [0.0, 6.0]].map(Vec2::from);
    without_air(Room::floor_plan(&outline, 3.0, &Material::uniform(absorption, scattering)).unwrap())
}

/// The room with a new surface, which `build` adds to the mesh.
fn furnished(room: &Room, material: Material, build: impl FnOnce(&mut Mesh, u32)) -> Room {
    let mut mesh = room.mesh.clone();
    let surface = mesh.surface("added");
    build(&mut mesh, surface);
    let surfaces = room.surfaces.iter().cloned().chain([Surface::new("added", None, material)]);
    without_air(Room::from_mesh(mesh, surfaces).unwrap())
}

fn simulator(room: &Room) -> Simulator {
    Simulator::new(room, Settings::default()).unwrap()
}

fn field_with(room: &Room, settings: Settings, source: Vec3, listener: Vec3) -> SoundField {
    Simulator::new(room, settings).unwrap().field(&Source::omni(source), listener).0
}

fn field(room: &Room, source: Vec3, listener: Vec3) -> SoundField {
    field_with(room, Settings::default(), source, listener)
}

fn omni(field: &SoundField, seed: u64) -> Vec<f32> {
    render(field, &Microphone::Omni, Quat::IDENTITY, RATE, seed).into_channels().remove(0)
}

fn measured(response: &[f32], band: Band) -> Parameters {
    analyze_band(response, RATE, band)
}

fn total(bins: &[PerBand]) -> PerBand {
    bins.iter().fold(PerBand::default(), |sum, &energy| sum + energy)
}

fn decibels(energy_ratio: f32) -> f32 {
    10.0 * energy_ratio.log10()
}

/// The complex gain of a response at one frequency.
fn spectrum_at(response: &[f32], hz: f64) -> glam::DVec2 {
    let turn = -std::f64::consts::TAU * hz / f64::from(RATE);
    let term = |(&sample, frame)| f64::from(sample) * glam::DVec2::from_angle(turn * f64::from(frame));
    response.iter().zip(0u32..).map(term).sum()
}

#[track_caller]
fn assert_within(found: impl Into<f64>, expected: impl Into<f64>, share: f64) {
    let (found, expected) = (found.into(), expected.into());
    assert!((found / expected - 1.0).abs() <= share, "{found} is not within {share} of {expected}");
}
