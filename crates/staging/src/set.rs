//! The geometry of a room under construction, with the look of each surface.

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
