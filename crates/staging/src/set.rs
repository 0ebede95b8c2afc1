//! The geometry of a room under construction, with the look of each surface.

use glam::Vec2;
use panaural_room::{Class, Material, Mesh, Surface};

use crate::texture::Look;

#[derive(Clone, Default)]
pub(crate) struct Set {
    pub mesh: Mesh,
    /// These two follow the mesh's surfaces.
    pub surfaces: Vec<Surface>,
    pub looks: Vec<Look>,
}

impl Set {
    /// Adds a surface made of a built-in material, and returns its index.
    pub fn surface(&mut self, class: Class, material: &str, look: Look) -> u32 {
        let name = format!("{}_{}", class.name(), self.surfaces.len());
        let material = Material::built_in(material).expect("staging names only built-in materials");
        let index = self.mesh.surface(&name);
        self.surfaces.push(Surface::new(name, Some(class), material));
        self.looks.push(look);
        index
    }
}

/// A wall in plan, with the room on its left.
#[derive(Clone, Copy)]
pub(crate) struct Wall {
    pub from: Vec2,
    pub to: Vec2,
}

impl Wall {
    pub fn around(outline: &[Vec2]) -> impl Iterator<Item = Wall> + '_ {
        (0..outline.len()).map(|at| Wall { from: outline[at], to: outline[(at + 1) % outline.len()] })
    }

    pub fn length(self) -> f32 {
        self.from.distance(self.to)
    }

    pub fn along(self) -> Vec2 {
        (self.to - self.from).normalize()
    }

    pub fn inward(self) -> Vec2 {
        self.along().perp()
    }

    pub fn point(self, along: f32, inward: f32) -> Vec2 {
        self.from + self.along() * along + self.inward() * inward
    }

    pub fn distance(self, point: Vec2) -> f32 {
        self.point((point - self.from).dot(self.along()).clamp(0.0, self.length()), 0.0).distance(point)
    }
}
