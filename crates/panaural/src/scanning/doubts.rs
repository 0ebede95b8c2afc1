//! What the user should check in a scanned room.

use panaural_scan::Scan;
use panaural_scan::monocular::{Disagreement, Monocular, disagreements};

use super::{Input, OVERLAY_PICTURE, PLAN_PICTURE, Seen};

/// A baseline that is this far from what the taped height implies was not measured well.
const BASELINE_DOUBT: f32 = 0.1;
/// Furnished rooms show about two thirds of their depth on the shell.
const DOUBTFUL_AGREEMENT: f32 = 0.4;
const HIGHEST_USUAL_CAMERA_M: f32 = 2.6;
const USUAL_HEIGHTS_M: std::ops::Range<f32> = 2.0..15.0;

pub(super) fn doubts(scan: &Scan, input: &Input, seen: &Seen) -> Vec<String> {
    let mut doubts = against_photo(scan, seen);
    if matches!(seen, Seen::Pair(pair) if pair.stereo.is_swapped) {
        doubts.push("the first photo was taken for the lower one, and is the room's camera".into());
    }
    if let Input::Pair { baseline_m: Some(given), .. } = input
        && (scan.scale - 1.0).abs() > BASELINE_DOUBT
    {
        doubts.push(format!(
            "the height implies a baseline of {:.3} m, not {given} m; the height was used",
            given * scan.scale
        ));
    }
    let camera_m = scan.room.camera.as_ref().map_or(0.0, |camera| camera.position.z);
    if scan.scale == 1.0 && !(USUAL_HEIGHTS_M.contains(&scan.model.height_m) && camera_m < HIGHEST_USUAL_CAMERA_M) {
        doubts.push(format!(
            "the room comes out {:.2} m high, with the camera {camera_m:.2} m above the floor; if that is not so, tape \
             the height and give it with ‹height_m›",
            scan.model.height_m
        ));
    }
    if scan.agreement < DOUBTFUL_AGREEMENT {
        doubts.push(format!(
            "only {:.0} % of the depth lies on the floor, ceiling and walls that were found, as with stairs or \
             bare walls; check {PLAN_PICTURE}",
            100.0 * scan.agreement
        ));
    }
    doubts
}

fn against_photo(scan: &Scan, seen: &Seen) -> Vec<String> {
    let mask = match seen {
        Seen::Single(monocular, _) => Some(&monocular.evidence.walls),
        _ => scan.evidence.as_ref().map(|evidence| &evidence.walls),
    };
    // Depth measures the floor better than the mask guesses it behind furniture.
    let is_telling =
        |found: &Disagreement| matches!(seen, Seen::Single(..)) || !matches!(found, Disagreement::Floor { .. });
    let found = mask.into_iter().flat_map(|mask| disagreements(scan, mask)).filter(is_telling);
    let mut doubts: Vec<String> =
        found.map(|disagreement| format!("{disagreement}; check {OVERLAY_PICTURE}")).collect();
    if let Seen::Single(Monocular { rival_height_m: Some(rival_m), .. }, _) = seen
        && scan.scale == 1.0
    {
        doubts.push(format!(
            "the foot of the walls does not settle the room's size: it comes out {:.2} m high, and {rival_m:.2} m fits \
             the photo nearly as well; tape the height and give it with ‹height_m›",
            scan.model.height_m
        ));
    }
    for mirror in scan.model.apertures.iter().filter(|aperture| aperture.is_mirror) {
        doubts.push(format!(
            "{:.1} m of wall_{} shows the room's own reflection, and was taken for a mirror",
            mirror.along.end - mirror.along.start,
            mirror.wall + 1
        ));
    }
    doubts
}
