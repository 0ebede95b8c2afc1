//! Floor plans with their floors and ceilings: that of `[geometry]`, and the further `[[spaces]]`.

use glam::Vec2;
use panaural_table::document::{Fault, Fields, Node};

use crate::{LONGEST_SIDE_M, Section, Space, plan};

/// Beside `floor_plan`.
pub(super) const PLAN_KEYS: [&str; 3] = ["height", "floor", "ceiling"];
const MOST_SPACES: usize = 200;
const MOST_HEIGHTS: usize = 200;

pub(super) fn of_plan(name: &str, fields: &Fields) -> Result<Space, Fault> {
    let node = fields.require("floor_plan")?;
    let corner = |corner: Node| {
        let wrong = || corner.expected("a list of corners, each [x, y] in metres");
        if corner.is_list() { corner.lengths("[x, y] for each corner").map(Vec2::from) } else { Err(wrong()) }
    };
    let corners = node.list()?.into_iter().map(corner).collect::<Result<Vec<_>, _>>()?;
    let floor = fields.optional("floor", section)?.unwrap_or(Section::level(0.0));
    let ceiling = match fields.one_of(&["height", "ceiling"])? {
        Some(node) if node.key == "ceiling" => section(node)?,
        _ => Section::level(floor.range().0 + fields.require("height")?.double()? as f32),
    };
    let space =
        plan::floor_plan(name, &corners, ceiling.range().1 - floor.range().0).map_err(|error| node.fault(error))?;
    Ok(Space { floor, ceiling, ..space })
}

/// Adds the file's `[[spaces]]`.
pub(super) fn read(list: Node, spaces: &mut Vec<Space>) -> Result<(), Fault> {
    let items = list.list().map_err(|_| list.expected("written [[spaces]], once for each"))?;
    if items.len() > MOST_SPACES {
        return Err(list.expected(&format!("at most {MOST_SPACES}")));
    }
    for item in items {
        let fields = item.fields(&[&["name", "floor_plan"][..], &PLAN_KEYS].concat())?;
        let given = fields.optional("name", Node::text)?.map(str::trim).filter(|name| !name.is_empty());
        let name = given.map_or_else(|| format!("space_{}", spaces.len() + 1), str::to_owned);
        if spaces.iter().any(|other| other.name == name) {
            return Err(item.fault(format!("the room already has a space `{name}`")));
        }
        spaces.push(of_plan(&name, &fields)?);
    }
    Ok(())
}

/// One level, or heights along a direction.
fn section(node: Node) -> Result<Section, Fault> {
    if node.is_text() || node.is_list() {
        return Err(node.expected("a level in metres, or as in { along = \"y\", heights = [[0, 2.2], [2.5, 4], [5, 2.2]] }; its material belongs under [surfaces]"));
    }
    if !node.is_table() {
        return node.number(-LONGEST_SIDE_M..=LONGEST_SIDE_M).map(Section::level);
    }
    let fields = node.fields(&["along", "heights"])?;
    let (along, list) = (fields.require("along")?, fields.require("heights")?);
    let along_deg =
        if along.is_text() { along.choice(&[("x", 0.0), ("y", 90.0)])? } else { along.number(-360.0..=360.0)? };
    let knot = |item: Node| item.lengths("[place, height] in metres").map(Vec2::from);
    let heights = list.list()?.into_iter().map(knot).collect::<Result<Vec<_>, _>>()?;
    if !(1..=MOST_HEIGHTS).contains(&heights.len()) || !heights.is_sorted_by(|a, b| a.x <= b.x) {
        return Err(list.expected(&format!(
            "up to {MOST_HEIGHTS} pairs of a place and a height, with the places in rising order"
        )));
    }
    Ok(Section { along_deg, heights })
}
