//! From links between pairs of positions to a first pose of each.

use glam::Vec2;

use super::link::Link;
use super::{Apart, Pose};

/// The pose of each position that can be placed, and the links that agree with those. The strongest links decide.
pub(super) fn connect(count: usize, mut links: Vec<Link>) -> Result<(Vec<Option<Pose>>, Vec<Link>), Apart> {
    links.sort_by(|a, b| b.score.total_cmp(&a.score));
    let (mut poses, mut group_of) = (vec![Pose::default(); count], Vec::from_iter(0..count));
    links.retain(|link| {
        let ([first, second], [own_group, other_group]) =
            (link.ends.map(|end| poses[end]), link.ends.map(|end| group_of[end]));
        if own_group == other_group {
            let place = Vec2::from_angle(-first.yaw).rotate(second.place - first.place);
            return link.agrees_with(Pose { place, yaw: second.yaw - first.yaw, ..second });
        }
        // The second's group is turned, scaled and moved as a whole.
        let log_unit = first.log_scale - link.log_scale;
        let place = first.place + log_unit.exp() * Vec2::from_angle(first.yaw).rotate(link.pose.place);
        let (turn, growth) =
            (first.yaw + link.pose.yaw - second.yaw, log_unit + link.pose.log_scale - second.log_scale);
        for (pose, group) in poses.iter_mut().zip(&mut group_of).filter(|(_, group)| **group == other_group) {
            pose.place = place + growth.exp() * Vec2::from_angle(turn).rotate(pose.place - second.place);
            (pose.yaw, pose.log_scale, *group) = (pose.yaw + turn, pose.log_scale + growth, own_group);
        }
        true
    });
    let members = |group: usize| (0..count).filter(|&index| group_of[index] == group).collect::<Vec<_>>();
    let mut groups: Vec<Vec<usize>> = (0..count).map(members).filter(|group| !group.is_empty()).collect();
    groups.sort();
    match groups.iter().filter(|group| group.len() > 1).collect::<Vec<_>>()[..] {
        [only] => Ok(((0..count).map(|index| only.contains(&index).then_some(poses[index])).collect(), links)),
        _ => Err(Apart(groups)),
    }
}
