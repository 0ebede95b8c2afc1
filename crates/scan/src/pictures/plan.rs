//! The floor plan, as SVG.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3, vec2};
use maud::html;
use panaural_plot::{Canvas, INK, PlanView};
use panaural_room::{Blueprint, Class, Edge, Kind, Outline, Room, Section, Space, THICKEST_WALL_M, Thing, plan_bounds};

use super::{class_colour, hexadecimal};

/// The size in pixels of the longer side of the room.
const ROOM_PX: f32 = 760.0;
const MARGIN_PX: f32 = 90.0;
const LEGEND_PX: f32 = 60.0;
const LEAST_WIDTH_PX: f32 = 800.0;
/// What a name takes, for each of its letters.
const LETTER_PX: Vec2 = vec2(7.0, 14.0);

struct Plan<'a> {
    room: &'a Room,
    outlines: Vec<Outline>,
    view: PlanView,
    canvas: Canvas,
    /// The middle and the size of each name.
    names: Vec<(Vec2, Vec2)>,
}

/// Walls with their names and lengths, doors, windows, furniture with its names, the cameras, some named positions, and
/// any measured points.
pub fn floor_plan_svg(blueprint: &Blueprint, room: &Room, positions: &[(&str, Vec3)], points: &[Vec2]) -> String {
    let bounds = plan_bounds(blueprint.spaces.iter().flat_map(|space| space.corners.iter().copied()));
    let view = PlanView::new(bounds, Vec2::splat(MARGIN_PX), Vec2::splat(ROOM_PX));
    let size = (view.bottom_right() + MARGIN_PX).max(vec2(LEAST_WIDTH_PX, 0.0));
    let outlines = blueprint.spaces.iter().map(Space::outline).collect();
    let mut plan = Plan { room, outlines, view, canvas: Canvas::default(), names: Vec::new() };
    plan.view.draw_axes(&mut plan.canvas, 36.0);
    let pixels = points.iter().map(|&point| plan.view.pixel(point));
    let shown = pixels.filter(|pixel| pixel.cmpgt(Vec2::ZERO).all() && pixel.cmplt(size).all());
    let dots: String = shown.map(|pixel| format!("M{:.0} {:.0}h.1", pixel.x, pixel.y)).collect();
    plan.canvas
        .add(html! { path stroke="black" stroke-opacity="0.3" stroke-width="1.6" stroke-linecap="round" d=(dots) {} });
    blueprint.spaces.iter().for_each(|space| plan.draw_walls(space, blueprint.spaces.len() == 1));
    for space in &blueprint.spaces {
        plan.draw_breaks(space, "ceiling", &space.ceiling);
        plan.draw_breaks(space, "floor", &space.floor);
    }
    let classes: BTreeSet<Class> = blueprint.things.iter().filter_map(|thing| plan.draw_thing(thing)).collect();

    let cameras = room.cameras().zip(1..).filter(|(camera, _)| camera.is_placed).map(|(camera, number)| {
        (if room.more_cameras.is_empty() { "camera".into() } else { format!("photo {number}") }, camera.position)
    });
    for (name, position) in cameras.chain(positions.iter().map(|&(name, position)| (name.to_owned(), position))) {
        let at = plan.view.pixel(position.truncate());
        [(6.0, "black"), (4.0, "white")].into_iter().for_each(|(radius, colour)| plan.canvas.dot(at, radius, colour));
        plan.name(at + vec2(9.0 + LETTER_PX.x * name.len() as f32 / 2.0, 0.0), &name);
    }
    for piece in blueprint
        .things
        .chunk_by(|a, b| a.name == b.name)
        .filter(|piece| ![Kind::Panel, Kind::Door].contains(&piece[0].kind))
    {
        plan.name(plan.view.pixel(piece[0].centre.truncate()), &piece[0].name);
    }
    let mut canvas = plan.canvas;
    for (place, class) in classes.into_iter().enumerate() {
        canvas.key(vec2(30.0 + 84.0 * place as f32, size.y + 16.0), &colour(class), class.name());
    }
    let heights: Vec<String> = blueprint.spaces.iter().map(height).collect();
    let dots = if points.is_empty() { "" } else { " Dots are measured points." };
    canvas.text(vec2(30.0, size.y + 42.0), "start", INK, &format!("Height {}.{dots}", heights.join("; ")));
    canvas.svg("Floor plan", size + vec2(0.0, LEGEND_PX)).into_string()
}

fn colour(class: Class) -> String {
    hexadecimal(class_colour(class))
}

fn height(space: &Space) -> String {
    let ((low, high), floor) = (space.ceiling.range(), space.floor.range().0);
    let from = if low < high { format!("{:.2} to ", low - floor) } else { String::new() };
    let of = if space.name.is_empty() { String::new() } else { format!("of {} ", space.name) };
    format!("{of}{from}{:.2} m", high - floor)
}

impl Plan<'_> {
    /// Moves up or down to keep clear of the other names, and is left out if that does not do.
    fn name(&mut self, at: Vec2, words: &str) {
        let size = LETTER_PX * vec2(words.chars().count() as f32, 1.0);
        let is_free =
            |at: &Vec2| self.names.iter().all(|(middle, taken)| (at - middle).abs().cmpge((size + taken) / 2.0).any());
        if let Some(at) =
            [0.0, 1.0, -1.0, 2.0, -2.0].map(|lines| at + Vec2::Y * lines * size.y).into_iter().find(is_free)
        {
            self.canvas.text(at + Vec2::Y * 4.0, "middle", INK, words);
            self.names.push((at, size));
        }
    }

    /// Returns the class that the legend must explain.
    fn draw_thing(&mut self, thing: &Thing) -> Option<Class> {
        let class = self.room.surface(&thing.name)?.class.unwrap_or(Class::Objects);
        let corners = thing.footprint().map(|corner| self.view.pixel(corner));
        match (thing.kind, class) {
            (Kind::Door, _) => {
                self.draw_door(thing);
                return None;
            }
            (Kind::Panel, Class::Wall | Class::Floor | Class::Ceiling) => return None,
            _ if thing.is_on_wall() => self.canvas.line([corners[0], corners[1]], &colour(class), 8.0),
            (Kind::Box, Class::Wall) => self.canvas.polygon(corners, &colour(class), 1.0, 1.0),
            (Kind::Box, _) => self.canvas.polygon(corners, &colour(class), 0.45, 1.0),
            _ => self.canvas.polygon(corners, &colour(class), 0.1, 1.0),
        }
        Some(class)
    }

    /// A passage through both faces of the wall, and a leaf that is swung as far as the door is open.
    fn draw_door(&mut self, door: &Thing) {
        let ([hinge, latch, ..], centre) = (door.footprint(), door.centre.truncate());
        let is_inside = |point: Vec2| self.outlines.iter().any(|outline| outline.contains(point));
        let normal = door.normal.truncate().normalize_or(Vec2::X);
        let gap = |edge: Edge| Some(edge.nearest(centre) - centre).filter(|gap| gap.perp_dot(normal).abs() < 0.01);
        let gaps = self.outlines.iter().flat_map(Outline::edges).filter_map(gap);
        let behind =
            gaps.filter(|gap| (0.01..=THICKEST_WALL_M).contains(&gap.length()) && !is_inside(centre + gap / 2.0));
        let through = behind.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
        let inward = if is_inside(centre + 0.005 * normal) { normal } else { -normal };
        let swung =
            |share: f32| hinge + Vec2::from_angle(share * (latch - hinge).angle_to(inward)).rotate(latch - hinge);
        let pixel = |point: Vec2| self.view.pixel(point);
        for (face, jamb) in [(Vec2::ZERO, hinge), (through, latch)] {
            self.canvas.line([hinge + face, latch + face].map(pixel), "white", 6.0);
            self.canvas.line([jamb, jamb + through].map(pixel), &colour(Class::Wall), 4.0);
        }
        self.canvas.line((0..=12).map(|step| pixel(swung(door.open * step as f32 / 12.0))), INK, 1.0);
        self.canvas.line([hinge, swung(door.open)].map(pixel), INK, 2.0);
        let aside_px = (LETTER_PX * vec2(door.name.len() as f32, 1.0) / 2.0 + 26.0).dot(inward.abs());
        self.name(pixel(centre + inward * aside_px / self.view.px_per_m), &door.name);
    }

    /// A dashed line where a floor or a ceiling bends or steps, with its heights there.
    fn draw_breaks(&mut self, space: &Space, what: &str, section: &Section) {
        let (outline, along) = (space.outline(), section.along());
        for knots in section.heights.chunk_by(|a, b| a.x == b.x).filter(|_| !section.is_level()) {
            let crossing = |edge: Edge| {
                let [from, to] = [edge.from, edge.to].map(|corner| corner.dot(along) - knots[0].x);
                ((from < 0.0) != (to < 0.0)).then(|| edge.from.lerp(edge.to, from / (from - to)))
            };
            let mut ends: Vec<Vec2> = outline.edges().filter_map(crossing).collect();
            ends.sort_by(|a, b| along.perp_dot(*a).total_cmp(&along.perp_dot(*b)));
            let heights: Vec<String> = knots.iter().map(|knot| format!("{:.2}", knot.y)).collect();
            for ends in ends.as_chunks().0.iter().filter(|[from, to]| outline.clearance(from.midpoint(*to)) > 0.05) {
                let [from, to] = ends.map(|end| self.view.pixel(end));
                self.canvas.add(html! {
                    line x1=(from.x) y1=(from.y) x2=(to.x) y2=(to.y) stroke=(INK) stroke-opacity="0.5" stroke-dasharray="6 5" {}
                });
                self.name(from.lerp(to, 0.4) - Vec2::Y * 9.0, &format!("{what} {} m", heights.join(" | ")));
            }
        }
    }

    fn draw_walls(&mut self, space: &Space, is_alone: bool) {
        let (outline, view) = (space.outline(), &self.view);
        self.canvas.polygon(outline.corners.iter().map(|&corner| view.pixel(corner)), &colour(Class::Wall), 0.0, 4.0);
        // Outside one of several spaces, there may be another.
        let aside_m = outline.area_m2().signum() * if is_alone { -18.0 } else { 16.0 } / view.px_per_m;
        for (name, edge) in space.walls.iter().zip(outline.edges()) {
            let words = [format!("{name}: {:.2} m", edge.length()), name.clone()];
            let fits = |words: &&String| LETTER_PX.x * (words.len() + 2) as f32 <= edge.length() * view.px_per_m;
            let Some(words) = words.iter().find(fits) else { continue };
            let reading = edge.along() * if edge.along().x < -0.01 { -1.0 } else { 1.0 };
            let at = view.pixel(edge.beside(edge.length() / 2.0, aside_m));
            self.canvas.turned_text(at, reading.to_angle().to_degrees(), INK, words);
            let size = LETTER_PX * vec2(words.len() as f32, 1.0);
            self.names.push((at, size.x * reading.abs() + size.y * reading.perp().abs()));
        }
    }
}
