//! The model of each space, whose parts come from the positions that saw them best.

use glam::{Quat, Vec2};
use panaural_room::{Edge, Section, Thing};

use super::Placed;
use super::spaces::{Plan, leader};
use crate::contents::pieces;
use crate::{Aperture, Layout, Model, Pillar, Solid};

/// How far a window of one position's scan may lie from the space's wall.
const REACH_M: f32 = 0.5;
/// A cupboard that reaches the ceiling may come out so much higher.
const ABOVE_CEILING_M: f32 = 0.1;

pub(super) fn model_of(plan: &Plan, placed: &[Option<Placed>]) -> Model {
    let (own, height_m) = (&plan.members(placed), plan.height_m);
    let leader = leader(own);
    let mut layout = Layout { outline: plan.outline.clone(), pillars: Vec::new() };
    layout.turn(0.0);
    let mut model = Model::bare(layout, height_m);
    model.roof = leader.station.model.roof.as_ref().map(|roof| leader.section(roof));
    model.bay = leader.station.model.bay.as_ref().map(|bay| Thing {
        centre: leader.on_shell(bay.centre).with_z(height_m),
        size: leader.scale() * bay.size,
        yaw_deg: leader.pose.yaw.to_degrees(),
        ..bay.clone()
    });
    let outline = &model.layout.outline.clone();
    // Whether no position that sees a place is nearer to it.
    let is_best = |each: &Placed, place: Vec2| {
        own.iter().all(|other| other.trust(place) <= each.trust(place) || other.outline().clearance(place) < -REACH_M)
    };
    let mut furniture: Vec<(f32, Vec<Solid>)> = Vec::new();
    let mut apertures: Vec<(f32, Aperture)> = Vec::new();
    for each in own {
        let seen = &each.station.model;
        for pillar in &seen.layout.pillars {
            let centre = each.on_shell(pillar.centre.extend(0.0)).truncate();
            let is_new = model.layout.pillars.iter().all(|other| other.centre.distance(centre) > 2.0 * REACH_M);
            if is_new && outline.contains(centre) && is_best(each, centre) {
                model.layout.pillars.push(Pillar {
                    centre,
                    size: each.scale() * pillar.size,
                    yaw: pillar.yaw + each.pose.yaw,
                });
            }
        }
        for piece in pieces(&seen.solids) {
            let piece: Vec<Solid> = piece.iter().map(|solid| each.solid(solid)).collect();
            // By its near side, since each of two cameras may put the middle of a table between them nearer to the other.
            let places = piece.iter().map(|solid| solid.centre.truncate());
            let nearest = places.max_by(|&a, &b| each.trust(a).total_cmp(&each.trust(b)));
            furniture.extend(nearest.filter(|&place| is_best(each, place)).map(|place| (each.trust(place), piece)));
        }
        apertures.extend(seen.apertures.iter().filter_map(|aperture| each.aperture(aperture, &model)));
    }
    let top_m = model.roof.as_ref().map_or(height_m, |roof| roof.range().1);
    furniture.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, mut piece) in furniture {
        let is_doubled =
            |solid: &Solid| model.solids.iter().any(|other| other.covers(solid.centre) || solid.covers(other.centre));
        let holds_camera = |solid: &Solid| own.iter().any(|each| solid.covers(each.position()));
        piece.retain(|solid| outline.contains(solid.centre.truncate()) && !is_doubled(solid) && !holds_camera(solid));
        // Its own scan may have had a higher ceiling.
        piece.retain(|solid| solid.centre.z + solid.size.z / 2.0 < top_m + ABOVE_CEILING_M);
        model.solids.extend(piece);
    }
    apertures.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, aperture) in apertures {
        if !model.apertures.iter().any(|other| other.meets(aperture.wall, &aperture.along)) {
            model.apertures.push(aperture);
        }
    }
    model
}

impl Aperture {
    pub(super) fn meets(&self, wall: usize, along: &std::ops::Range<f32>) -> bool {
        self.wall == wall && self.along.start < along.end && along.start < self.along.end
    }
}

impl Placed<'_> {
    fn solid(&self, own: &Solid) -> Solid {
        let centre =
            self.pose.place.extend(0.0) + self.floor_scale() * (Quat::from_rotation_z(self.pose.yaw) * own.centre);
        Solid { centre, size: self.floor_scale() * own.size, yaw: own.yaw + self.pose.yaw, ..*own }
    }

    fn section(&self, own: &Section) -> Section {
        let mut section = Section { along_deg: own.along_deg + self.pose.yaw.to_degrees(), heights: Vec::new() };
        let origin = Vec2::X * self.pose.place.dot(section.along());
        section.heights = own.heights.iter().map(|knot| origin + self.scale() * knot).collect();
        section
    }

    /// On the space's own wall, with the trust in it.
    fn aperture(&self, own: &Aperture, space: &Model) -> Option<(f32, Aperture)> {
        let seen = self.station.model.layout.outline.edges().nth(own.wall)?;
        let corners = [(own.along.start, own.heights.start), (own.along.end, own.heights.end)];
        let [low, high] = corners.map(|(along, height)| self.on_shell(seen.point(along).extend(height)));
        let (middle, along) = (low.midpoint(high).truncate(), (high - low).truncate().normalize());
        let bears = |(_, edge): &(usize, Edge)| {
            edge.along().dot(along) > 0.98 && edge.nearest(middle).distance(middle) < REACH_M
        };
        let (wall, edge) = space.layout.outline.edges().enumerate().find(bears)?;
        let [from, to] = [low, high].map(|corner| edge.nearest(corner.truncate()).distance(edge.from));
        let heights = low.z.max(0.0)..high.z.min(space.height_m);
        ((to - from).min(heights.end - heights.start) > 0.3)
            .then(|| (self.trust(middle), Aperture { wall, along: from..to, heights, ..*own }))
    }
}
