//! Finishes that belong together, as those of an office or a studio do, for any staged room.

mod fittings;
mod looks;
mod remodel;
mod snapshot;

use fastrand::Rng;
use panaural_room::{Class, Finish, Material, Surface};

pub use self::remodel::Swatch;
pub use self::snapshot::Snapshot;

use self::looks::look_of;
use crate::brief::Brief;
use crate::catalogue::Catalogue;
use crate::chance::Chance;
use crate::stage::Stage;

/// A true material absorbs up to this many times more, or less, than the usual one of its finish. No photo shows it.
const UNSEEN_SPREAD: f32 = 1.25;
/// Less wall than this is a skirting board or a pillar's face.
const LEAST_WALL_M2: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decor {
    /// Ceiling tiles and carpet.
    Office,
    /// A hard floor under a painted ceiling.
    Plain,
    /// Carpet, and absorber panels or curtains on every wall.
    Studio,
    /// Masonry and a hard floor under an open soffit.
    Workshop,
    /// Carpet or a rug, and curtains, under a painted ceiling.
    Home,
    /// Ceiling tiles over a hard floor.
    Classroom,
}

struct Decorator<'a> {
    stage: &'a mut Stage,
    rng: Rng,
    /// By finish, the factor on its absorption in this room.
    strengths: [f32; Finish::COUNT],
}

impl Decor {
    pub const ALL: [Decor; 6] =
        [Decor::Office, Decor::Plain, Decor::Studio, Decor::Workshop, Decor::Home, Decor::Classroom];

    /// Whether its floor, ceiling and walls are all hard.
    pub fn is_live(self) -> bool {
        matches!(self, Decor::Plain | Decor::Workshop)
    }
}

impl Stage {
    /// A room of any shape and size, furnished with meshes. The seeds take the decors in turn, and every other live room
    /// is left empty.
    pub fn decorated(seed: u64, catalogue: &Catalogue) -> (Self, Decor) {
        let (mut rng, count) = (Rng::with_seed(seed), Decor::ALL.len() as u64);
        let decor = Decor::ALL[(seed % count) as usize];
        let brief = Brief { furnished: !decor.is_live() || (seed / count) % 2 == 1, ..Brief::draw(&mut rng) };
        let mut stage = Self::furnished(brief, rng.u64(..), Some(catalogue));
        stage.decorate(decor, seed);
        (stage, decor)
    }

    /// Gives the floor, ceiling and walls new finishes, and adds the rugs, curtains, panels and beams that go with them.
    pub fn decorate(&mut self, decor: Decor, seed: u64) {
        use Finish::*;
        let mut rng = Rng::with_seed(seed ^ 0xdec0);
        let strengths = Finish::ALL.map(|_| UNSEEN_SPREAD.powf(rng.between(-1.0, 1.0)));
        let either = rng.bool();
        let (floor, ceiling) = match decor {
            Decor::Office => (Carpet, CeilingTile),
            Decor::Plain => (FloorHard, CeilingPlaster),
            Decor::Studio => (Carpet, if either { CeilingTile } else { CeilingPlaster }),
            Decor::Workshop => (FloorHard, CeilingIndustrial),
            Decor::Home => (if either { Carpet } else { FloorHard }, CeilingPlaster),
            Decor::Classroom => (FloorHard, CeilingTile),
        };
        let mut decorator = Decorator { stage: self, rng, strengths };
        decorator.refinish(floor, ceiling, decor == Decor::Workshop);
        match decor {
            Decor::Office | Decor::Classroom => decorator.hang(Absorber, 0.15, 0.5),
            Decor::Plain => {}
            Decor::Studio => {
                decorator.hang(Curtain, 0.25, 0.9);
                decorator.hang(Absorber, 1.0, 0.9);
            }
            Decor::Workshop => decorator.expose_structure(),
            Decor::Home => decorator.hang(Curtain, 0.4, 0.6),
        }
        if decor == Decor::Home && floor == FloorHard {
            decorator.lay_rug();
        }
    }
}

impl Decorator<'_> {
    /// Walls keep their looks, since the brief chose how plain they are, unless `bares_masonry` is set.
    fn refinish(&mut self, floor: Finish, ceiling: Finish, bares_masonry: bool) {
        let masonry = look_of(Finish::Masonry, &mut self.rng);
        for (index, area_m2) in self.stage.set.mesh.surface_areas().into_iter().enumerate() {
            let surface = &self.stage.set.surfaces[index];
            let (Some(class), Some(old)) = (surface.class, finish_of(surface)) else { continue };
            let (finish, look) = match class {
                Class::Floor => (floor, look_of(floor, &mut self.rng)),
                Class::Ceiling => (ceiling, look_of(ceiling, &mut self.rng)),
                Class::Wall if bares_masonry && area_m2 > LEAST_WALL_M2 => (Finish::Masonry, masonry),
                _ if old == Finish::Curtain => (old, look_of(old, &mut self.rng)),
                _ if class.is_shell() => (old, self.stage.set.looks[index]),
                _ => continue,
            };
            self.stage.set.looks[index] = look;
            self.give(index, finish);
        }
    }

    fn give(&mut self, index: usize, finish: Finish) {
        let surface = &mut self.stage.set.surfaces[index];
        let class = surface.class.unwrap_or(Class::Wall);
        let usual = finish.material_on(class, f32::from(self.stage.brief.furnished));
        let absorption = usual.absorption.map(|share| (share * self.strengths[finish as usize]).min(0.98));
        surface.material = Material::new(usual.name, absorption, usual.scattering);
    }

    fn surface(&mut self, class: Class, finish: Finish) -> u32 {
        let index = self.stage.set.surface(class, "rigid", look_of(finish, &mut self.rng));
        self.give(index as usize, finish);
        index
    }
}

/// What a surface looks like, from its material. A lamp has no finish.
pub(crate) fn finish_of(surface: &Surface) -> Option<Finish> {
    let names = |name: &str| surface.material.name.contains(name);
    let table: [(Finish, &[&str]); Finish::COUNT] = [
        (Finish::CeilingTile, &["acoustic_tile", "grid_ceiling"]),
        (Finish::CeilingIndustrial, &["industrial_ceiling"]),
        (Finish::CeilingPlaster, &["_ceiling"]),
        (Finish::Carpet, &["carpet"]),
        (Finish::FloorHard, &["_floor", "ceramic_tile"]),
        (Finish::Masonry, &["brick", "masonry"]),
        (Finish::WallPlaster, &["plaster", "_wall"]),
        (Finish::Wood, &["wood", "door", "joinery", "table", "cabinet"]),
        (Finish::Glass, &["window", "glass", "screen"]),
        (Finish::Curtain, &["curtain"]),
        (Finish::Absorber, &["absorber"]),
        (Finish::Upholstery, &["sofa", "bed", "chair"]),
        (Finish::Clutter, &["bookshelf", "clutter"]),
    ];
    let finish = table.into_iter().find(|(_, words)| words.iter().copied().any(names))?.0;
    (finish != Finish::Glass || surface.class != Some(Class::Ceiling)).then_some(finish)
}
