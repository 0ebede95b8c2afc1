//! What the user adds to the geometry: bays, boxes, doors, openings and panels.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::geometry::Geometry;
use super::materials::{Library, MATERIAL_KEYS};
use super::{Reading, surfaces};
use crate::mesh::Rectangle;
use crate::{Class, Kind, Mesh, Surface, Thing};
use panaural_table::document::{Fault, Fields, Node};

/// How far from a face the centre of a panel, an opening, a door or a bay may be typed.
pub(super) const REACH_M: f32 = 0.3;
const MOST_OF_A_KIND: usize = 1000;
/// With less than this share of it left, a panel is lost under later ones.
const LEAST_LEFT: f32 = 0.1;
/// Less than this is the rounding of typed numbers.
const NOTABLE_SHARE: f32 = 0.05;
/// So much of a leaf stays in an open doorway, so that the door is still a surface of the room.
const LEAST_LEAF_M: f32 = 0.02;

/// For the surface of each opening and panel, its area as it was laid and what later ones have left of that.
type Laid = BTreeMap<u32, (f32, f32)>;

struct Builder<'a> {
    mesh: &'a mut Mesh,
    library: &'a Library,
    reading: &'a mut Reading,
    /// By surface.
    is_furniture: Vec<bool>,
    added: Vec<Surface>,
    laid: Laid,
}

pub(super) fn read(
    file: &Fields,
    geometry: &mut Geometry,
    library: &Library,
    reading: &mut Reading,
) -> Result<Vec<Surface>, Fault> {
    let is_furniture = geometry.classes.iter().map(|class| class.is_some_and(|class| !class.is_shell())).collect();
    let mesh = &mut geometry.shape.mesh;
    let mut builder = Builder { mesh, library, reading, is_furniture, added: Vec::new(), laid: Laid::new() };
    for kind in Kind::ALL {
        let (key, name) = (kind.list(), kind.name());
        let Some(list) = file.get(key) else { continue };
        let items = list.list().map_err(|_| list.expected(&format!("written [[{key}]], once for each {name}")))?;
        if items.len() > MOST_OF_A_KIND {
            return Err(list.expected(&format!("at most {MOST_OF_A_KIND}")));
        }
        items.into_iter().try_for_each(|item| builder.add(kind, item))?;
    }
    Ok(builder.added)
}

impl Builder<'_> {
    fn add(&mut self, kind: Kind, item: Node) -> Result<(), Fault> {
        let own_keys: &[&str] = match kind {
            Kind::Box => &["yaw_deg"],
            Kind::Door => &["on", "open"],
            _ => &["on", "yaw_deg"],
        };
        let fields =
            item.fields(&[&["name", "centre", "size", "class", "confidence"], own_keys, &MATERIAL_KEYS].concat())?;
        let (name, surface) = self.surface_for(&fields, kind)?;
        let size_node = fields.require("size")?;
        let size = match kind {
            Kind::Box => Vec3::from(size_node.lengths("[along x, along y, height] in metres")?),
            Kind::Bay => Vec3::from(size_node.lengths("[along x, along y, rise] in metres")?),
            _ => Vec2::from(size_node.lengths("[width, height] in metres")?).extend(0.0),
        };
        if kind != Kind::Box && size.to_array()[..kind.sides()].iter().any(|&side| side < 0.01) {
            return Err(size_node.expected("at least 0.01 m each way"));
        }
        let share = |node: Node| node.flag().map(f32::from).or_else(|_| node.number(0.0..=1.0));
        let mut thing = Thing {
            yaw_deg: fields.optional("yaw_deg", |node| node.number(-360.0..=360.0))?.unwrap_or(0.0),
            on: fields.optional("on", Node::text)?.map(str::to_owned),
            open: fields.optional("open", share)?.unwrap_or(0.0),
            ..Thing::new(kind, name, fields.require("centre")?.point()?, size)
        };
        if kind == Kind::Box {
            self.add_box(&fields, &thing, surface)?;
        } else {
            let rectangle = self.rectangle(&fields, &thing)?;
            thing.normal = rectangle.normal;
            let area_m2 = match kind {
                Kind::Door => self.add_door(&fields, &thing, surface, &rectangle)?,
                _ => self.add_patch(&fields, &thing, surface, &rectangle)?,
            };
            let (name, wanted_m2) = (&thing.name, size.x * size.y);
            // A rectangle that names its surface is meant to be cut to it, as a carpet is to a floor.
            if area_m2 < (1.0 - NOTABLE_SHARE) * wanted_m2 && (thing.on.is_none() || area_m2 == 0.0) {
                self.reading
                    .warnings
                    .push(format!("only {area_m2:.2} of the {wanted_m2:.2} m² of `{name}` lie on a surface"));
            }
        }
        self.reading.blueprint.things.push(thing);
        Ok(())
    }

    /// A box that repeats the name of the one before, and says nothing else of its surface, is part of the same piece.
    fn surface_for(&mut self, fields: &Fields, kind: Kind) -> Result<(String, u32), Fault> {
        let is_taken = |name: &String| self.mesh.surface_names.contains(name);
        let name = match fields.optional("name", Node::text)? {
            Some(name) if name.trim().is_empty() => {
                return Err(fields.require("name")?.expected("some text, or left out"));
            }
            Some(name) => name.trim().to_owned(),
            None => {
                let stem = format!("{}_", kind.name());
                let numbers = self.mesh.surface_names.iter().filter_map(|name| name.strip_prefix(&stem)?.parse().ok());
                let taken: std::collections::BTreeSet<usize> = numbers.collect();
                format!("{stem}{}", (1..=taken.len() + 1).find(|number| !taken.contains(number)).unwrap_or(0))
            }
        };
        let (class, material) = (fields.optional("class", surfaces::class)?, self.library.described(fields)?);
        if is_taken(&name) {
            let goes_on =
                self.reading.blueprint.things.last().is_some_and(|last| (last.kind, &last.name) == (Kind::Box, &name));
            if kind == Kind::Box && goes_on && class.is_none() && material.is_none() {
                return Ok((name.clone(), self.mesh.surface(&name)));
            }
            return Err(fields.require("name")?.fault(format!("the room already has a surface `{name}`")));
        }
        let class =
            class.unwrap_or(if kind == Kind::Bay { Some(Class::Ceiling) } else { Class::from_name(kind.name()) });
        let usual = class
            .map(|class| self.library.of_class(class))
            .or_else(|| self.library.find(kind.name()).filter(|_| kind == Kind::Door));
        let lacking = || fields.node.fault(format!("a {} needs a `material` or a `class`", kind.name()));
        let confidence = fields.optional("confidence", |node| node.number(0.0..=1.0))?;
        let surface = Surface { confidence, ..Surface::new(&name, class, material.or(usual).ok_or_else(lacking)?) };
        Ok((name, self.register(surface)))
    }

    fn register(&mut self, surface: Surface) -> u32 {
        self.is_furniture.push(surface.class.is_some_and(|class| !class.is_shell()));
        let index = self.mesh.surface(&surface.name);
        self.added.push(surface);
        index
    }

    fn add_box(
        &mut self,
        fields: &Fields,
        &Thing { centre, size, yaw_deg, .. }: &Thing,
        surface: u32,
    ) -> Result<(), Fault> {
        let (centre_node, size_node) = (fields.require("centre")?, fields.require("size")?);
        if size.min_element() < 0.0 || size.to_array().iter().filter(|&&side| side == 0.0).count() > 1 {
            return Err(size_node.expected("above zero, except that one side may be zero for a sheet"));
        }
        let room = self.mesh.bounds();
        if !room.holds(centre) {
            return Err(centre_node.expected(&format!("in the room, which reaches from {} to {}", room.min, room.max)));
        }
        if size.max_element() > room.size().length() {
            return Err(size_node.fault("the box is larger than the room; is the unit right?"));
        }
        self.mesh.add_box(surface, centre, size, yaw_deg.to_radians());
        Ok(())
    }

    fn rectangle(&self, fields: &Fields, thing: &Thing) -> Result<Rectangle, Fault> {
        let (centre, normal) = match &thing.on {
            Some(name) => {
                let names: Vec<&str> = self.mesh.surface_names.iter().map(String::as_str).collect();
                let unknown =
                    || format!("there is no surface `{name}`; {}", panaural_table::spelling::advice(name, &names));
                let (surface, on) = (names.iter().position(|known| known == name), fields.require("on")?);
                surface
                    .and_then(|surface| self.foot_on(thing.centre, surface as u32))
                    .ok_or_else(|| on.fault(unknown()))?
            }
            None => {
                let may_bear = |surface: u32| thing.kind != Kind::Door || !self.is_furniture[surface as usize];
                let adrift = match thing.kind {
                    Kind::Door => format!("within {REACH_M} m of one face of its wall"),
                    _ => format!("within {REACH_M} m of a surface; for a free panel, add a thin box"),
                };
                self.mesh.foot_of(thing.centre, REACH_M, may_bear).ok_or(fields.require("centre")?.expected(&adrift))?
            }
        };
        let across = crate::panels::across(normal, thing.yaw_deg.to_radians());
        Ok(Rectangle { centre, normal, across, size: thing.size.truncate() })
    }

    /// A point that lies beside the surface, or before a hole in it, goes to the plane of its largest face.
    fn foot_on(&self, point: Vec3, surface: u32) -> Option<(Vec3, Vec3)> {
        self.mesh.foot_of(point, f32::MAX, |own| own == surface).or_else(|| {
            let faces = self.mesh.triangles.iter().filter(|triangle| triangle.surface == surface);
            let areas = faces.map(|triangle| (self.mesh.area_vector(triangle), self.mesh.corners(triangle)[0]));
            let (area, corner) = areas.max_by(|a, b| a.0.length().total_cmp(&b.0.length()))?;
            Some((point - (point - corner).project_onto(area), area.normalize()))
        })
    }

    /// Returns the area that it covers.
    fn add_patch(&mut self, fields: &Fields, thing: &Thing, surface: u32, rectangle: &Rectangle) -> Result<f32, Fault> {
        // What stands against a named surface is no part of it.
        let stands_by = |surface: u32| {
            let name = Some(&self.mesh.surface_names[surface as usize]);
            thing.on.is_some() && thing.on.as_ref() != name && self.is_furniture[surface as usize]
        };
        let is_spared: Vec<bool> = (0..self.is_furniture.len() as u32).map(stands_by).collect();
        let spared: Vec<_> =
            self.mesh.triangles.extract_if(.., |triangle| is_spared[triangle.surface as usize]).collect();
        let taken_m2 = self.mesh.patch(surface, rectangle);
        self.mesh.triangles.extend(spared);
        match thing.kind {
            Kind::Bay if rectangle.normal.z.abs() < 0.5 => {
                return Err(fields.require("centre")?.expected("on the ceiling"));
            }
            Kind::Bay => self.mesh.raise(surface, thing.size.z),
            _ => check_covering(fields, self.mesh, surface, &taken_m2, &mut self.laid, self.reading)?,
        }
        Ok(taken_m2.values().sum())
    }

    /// The leaf covers the closed share of the width. Returns the doorway's area.
    fn add_door(&mut self, fields: &Fields, thing: &Thing, surface: u32, asked: &Rectangle) -> Result<f32, Fault> {
        if asked.size.max_element() > self.mesh.bounds().size().length() {
            return Err(fields.require("size")?.fault("the door is larger than the room; is the unit right?"));
        }
        let is_wall = |surface: u32| self.is_furniture.get(surface as usize) != Some(&true);
        let blocked = || fields.node.fault("the two sides of the wall have no place for this door in common");
        let doorway = self.mesh.cut_doorway(asked, is_wall).ok_or_else(blocked)?;
        let ([low, far_low, far_high, high], size) = (doorway.rectangle.corners(), doorway.rectangle.size);
        if thing.open == 0.0 {
            self.mesh.add_polygon(surface, &[low, far_low, far_high, high], &[]);
            return Ok(size.element_product());
        }
        let closed = (1.0 - thing.open).max(LEAST_LEAF_M / size.x).min(1.0);
        let (edge_low, edge_high) = (low.lerp(far_low, closed), high.lerp(far_high, closed));
        self.mesh.add_polygon(surface, &[low, edge_low, edge_high, high], &[]);
        if !doorway.leads_somewhere {
            let name = format!("{}_gap", thing.name);
            if self.mesh.surface_names.contains(&name) {
                return Err(fields.node.fault(format!("the room already has a surface `{name}`")));
            }
            let gap = self.register(Surface::of_class(name, Class::Opening));
            self.mesh.add_polygon(gap, &[edge_low, far_low, far_high, edge_high], &[]);
        }
        Ok(size.element_product())
    }
}

/// A smaller panel may be laid within an earlier one. Any other overlap is likely a slip.
fn check_covering(
    fields: &Fields,
    mesh: &Mesh,
    surface: u32,
    taken_m2: &BTreeMap<u32, f32>,
    laid: &mut Laid,
    reading: &mut Reading,
) -> Result<(), Fault> {
    let (name, own_m2) = (&mesh.surface_names[surface as usize], taken_m2.values().sum::<f32>());
    for (earlier, &covered_m2) in taken_m2 {
        let Some((whole_m2, left_m2)) = laid.get_mut(earlier) else { continue };
        *left_m2 -= covered_m2;
        let earlier = &mesh.surface_names[*earlier as usize];
        let is_inlay = covered_m2 > (1.0 - NOTABLE_SHARE) * own_m2 && *left_m2 > NOTABLE_SHARE * covered_m2;
        if is_inlay {
            continue;
        }
        if *left_m2 < LEAST_LEFT * *whole_m2 {
            return Err(fields.node.fault(format!(
                "`{name}` covers `{earlier}`, which would be lost; move or remove one, or of two panels write the smaller last"
            )));
        }
        if covered_m2 > NOTABLE_SHARE * *whole_m2 {
            reading.warnings.push(format!("`{name}` covers {covered_m2:.2} of the {whole_m2:.2} m² of `{earlier}`"));
        }
    }
    laid.insert(surface, (own_m2, own_m2));
    Ok(())
}
