//! Rooms from several positions, staged and real, and rooms under a roof.

use std::path::PathBuf;

use glam::{Vec2, Vec3};
use panaural::depth::estimate;
use panaural::room::raycast::Bvh;
use panaural::room::{FreeAir, Outline, RoomFile, Space, plan_bounds};
use panaural::scan::completion::Completion;
use panaural::scan::tour::{Station, join};
use panaural::scan::{Capture, Materials, Scan, ScanOptions, monocular, scan};
use panaural::staging::{Building, Catalogue, DEBIAN_FURNITURE, Flaws, Floor, Share, Shot, Size, Stage};

use crate::figures::Figures;
use crate::statistics::{mean, median, worst};
use crate::workshop::Workshop;

/// The constants were set on seeds below 100.
const FIRST_SEED: u64 = 1000;
const ONE_SPACE: [Floor; 6] =
    [Floor::LShaped, Floor::TShaped, Floor::LShaped, Floor::TShaped, Floor::LShaped, Floor::TShaped];
const FLATS: [Floor; 4] = [Floor::Flat(2), Floor::Flat(3), Floor::Flat(2), Floor::Flat(4)];
/// Nobody taped it, and the figures do not depend on it.
const TRIPOD_M: f32 = 1.4;
const REAL: [(&str, &str, &[u32]); 6] = [
    ("the library", "school/bibliothek#.jpg", &[2, 3, 4, 5]),
    ("the library's first room", "school/bibliothek#.jpg", &[2, 3]),
    ("the library's second room", "school/bibliothek#.jpg", &[4, 5]),
    ("the hall", "school/aula#.jpg", &[1, 2, 3, 4, 5]),
    ("a corridor", "university/R00100#.jpg", &[10, 11, 12, 13]),
    ("a lobby", "university/R001000#.jpg", &[2, 3, 4]),
];
/// Neither furniture nor materials move the walls, so the quickest of each is taken.
const QUICK: ScanOptions = ScanOptions { materials: Materials::Typical, completion: Completion::Rules, height_m: None };

pub fn measure(workshop: &Workshop, figures: &mut Figures) -> anyhow::Result<()> {
    if workshop.quick {
        return Ok(());
    }
    let catalogue = Catalogue::read(DEBIAN_FURNITURE.as_ref(), Share::HeldOut)?;
    staged("6 staged L- and T-shaped rooms", &ONE_SPACE, &catalogue, figures)?;
    staged("4 staged flats", &FLATS, &catalogue, figures)?;
    roofs(figures)?;
    for (name, pattern, numbers) in REAL {
        let path = |number: &u32| workshop.data.join("tours").join(pattern.replace('#', &number.to_string()));
        real(name, numbers.iter().map(path).collect(), figures)?;
    }
    Ok(())
}

fn station(photo: &image::RgbImage, camera_m: f32) -> anyhow::Result<Station> {
    let depth = monocular::estimate(photo, camera_m, None, &|_, _| Ok(()))?;
    Ok(Station::new(Capture::of_monocular(&depth, photo), &QUICK, &|_, _| Ok(()))?)
}

fn extent(outline: &Outline) -> Vec2 {
    outline.bounds().1 - outline.bounds().0
}

fn staged(what: &str, floors: &[Floor], catalogue: &Catalogue, figures: &mut Figures) -> anyhow::Result<()> {
    let (mut places_cm, mut headings_deg, mut overlaps, mut errors, mut photos) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), 0);
    // For each room, how far its worst dimension is off beyond that of its best single photo.
    let mut excesses = Vec::new();
    for (&floor, seed) in floors.iter().zip(FIRST_SEED..) {
        let Building { stage, rooms, positions } = Building::new(floor, seed, Some(catalogue));
        let (mut stations, mut truths, mut singles) = (Vec::new(), Vec::new(), Vec::new());
        for (&position, number) in positions.iter().zip(0..) {
            let shot = Shot { width: 2048, baseline_m: 0.0, flaws: Flaws::pole(), seed: 10 * seed + number };
            let (photo, rotation) = stage.single_photo(position, &shot);
            let Ok(depth) = monocular::estimate(&photo, position.z, None, &|_, _| Ok(())) else { continue };
            let capture = Capture::of_monocular(&depth, &photo);
            let Ok(station) = Station::new(capture, &QUICK, &|_, _| Ok(())) else { continue };
            stations.push(station);
            truths.push((position, rotation));
            let Scan { room, model, .. } = scan(capture, &QUICK, &|_, _| Ok(()))?;
            let turn = rotation * room.camera.expect("a scan has a camera").world_from_camera.inverse();
            let corners = model.layout.outline.corners.iter().map(|corner| (turn * corner.extend(0.0)).truncate());
            singles.push((position, extent(&Outline { corners: corners.collect() }).extend(model.height_m)));
        }
        photos += positions.len();
        let Ok(tour) = join(&stations, &QUICK, &|_, _| Ok(()))? else {
            println!("       {floor:?} {seed}: refused");
            overlaps.push(0.0);
            continue;
        };
        let placed: Vec<_> = tour.cameras.iter().zip(&truths).filter(|(camera, _)| camera.is_placed).collect();
        // The tour's frame is laid on the truth by its cameras' mean heading and mean place.
        let turns: Vec<Vec2> = placed
            .iter()
            .map(|(own, truth)| (truth.1 * own.world_from_camera.inverse() * Vec3::X).truncate())
            .collect();
        let turn = turns.iter().sum::<Vec2>().normalize();
        let shifts: Vec<Vec2> =
            placed.iter().map(|(own, truth)| truth.0.truncate() - turn.rotate(own.position.truncate())).collect();
        let shift = shifts.iter().sum::<Vec2>() / shifts.len() as f32;
        places_cm.extend(shifts.iter().map(|own| f64::from(100.0 * own.distance(shift))));
        headings_deg.extend(turns.iter().map(|own| f64::from(own.angle_to(turn).abs().to_degrees())));
        let laid = |space: &Space| Outline {
            corners: space.corners.iter().map(|&corner| turn.rotate(corner) + shift).collect(),
        };
        let found: Vec<Outline> = tour.blueprint.spaces.iter().map(laid).collect();
        overlaps.push(overlap(&found, &rooms));
        let before = errors.len();
        for room in &rooms {
            let with_room = |own: &Outline| overlap(std::slice::from_ref(own), std::slice::from_ref(room));
            let best =
                found.iter().zip(&tour.blueprint.spaces).max_by(|a, b| with_room(a.0).total_cmp(&with_room(b.0)));
            let sizes = best
                .filter(|best| with_room(best.0) > 0.3)
                .map(|(own, space)| extent(own).extend(space.ceiling.range().1));
            let error = |size: Vec3| (100.0 * (size / extent(room).extend(stage.height_m) - 1.0)).as_dvec3();
            errors.extend(sizes.into_iter().flat_map(|size| error(size).to_array()));
            let own = singles.iter().filter(|(position, _)| room.contains(position.truncate()));
            let best_single = own.map(|&(_, size)| error(size).abs().max_element()).reduce(f64::min);
            excesses.extend(sizes.zip(best_single).map(|(size, single)| error(size).abs().max_element() - single));
        }
        println!(
            "       {floor:?} {seed}: {} of {} placed, IoU {:.2}, errors {:.1?} %",
            placed.len(),
            positions.len(),
            overlaps[overlaps.len() - 1],
            &errors[before..]
        );
    }
    figures.higher(&format!("{what}: photos placed"), 100.0 * places_cm.len() as f64 / photos as f64, "%");
    figures.lower(&format!("{what}: median error of a position"), median(places_cm.iter().copied()), "cm");
    figures.lower(&format!("{what}: worst position"), worst(places_cm), "cm");
    figures.lower(&format!("{what}: worst heading"), worst(headings_deg), "°");
    figures.higher(&format!("{what}: mean IoU of the floor plan"), mean(overlaps), "");
    figures.lower(&format!("{what}: median error of a dimension"), median(errors.iter().map(|error| error.abs())), "%");
    figures.lower(&format!("{what}: worst dimension"), worst(errors), "%");
    let worse: Vec<f64> = excesses.iter().copied().filter(|&excess| excess > 0.0).collect();
    let unit = format!("of {}", excesses.len());
    figures.lower(&format!("{what}: rooms that their best single photo gives better"), worse.len() as f64, &unit);
    figures.lower(&format!("{what}: the most by which it does"), worse.into_iter().fold(0.0, f64::max), "points");
    Ok(())
}

/// The intersection over the union.
fn overlap(first: &[Outline], second: &[Outline]) -> f64 {
    let (min, max) = plan_bounds(first.iter().chain(second).flat_map(|outline| outline.corners.iter().copied()));
    let places =
        (0..90_000).map(|at| min + (max - min) * (Vec2::new((at % 300) as f32, (at / 300) as f32) + 0.5) / 300.0);
    let within: Vec<[bool; 2]> =
        places.map(|place| [first, second].map(|plan| plan.iter().any(|outline| outline.contains(place)))).collect();
    within.iter().filter(|[a, b]| *a && *b).count() as f64 / within.iter().filter(|[a, b]| *a || *b).count() as f64
}

fn roofs(figures: &mut Figures) -> anyhow::Result<()> {
    let mut errors = Vec::new();
    for (size, seed) in [Size::Ordinary, Size::Large, Size::Hall].into_iter().cycle().zip(FIRST_SEED..).take(9) {
        let (stage, volume_m3) = Stage::pitched(size, seed);
        let pair = stage.photograph(&Shot { width: 2048, baseline_m: 0.2, flaws: Flaws::pole(), seed });
        let stereo = estimate(&pair.top, &pair.bottom, 0.2, &|_, _| Ok(()))?;
        let mut scan = scan(Capture::of_stereo(&stereo, &pair.top), &QUICK, &|_, _| Ok(()))?;
        scan.blueprint.things.clear();
        let folder = tempfile::tempdir()?;
        scan.room.save_as(Some(&scan.blueprint), folder.path())?;
        let bare = RoomFile::open(folder.path())?.room;
        errors
            .push(100.0 * f64::from(FreeAir::new(&bare, &Bvh::new(&bare.mesh))?.survey().volume_m3 / volume_m3 - 1.0));
    }
    println!("       errors of volume: {errors:.1?} %");
    figures.lower(
        "9 staged attics and pitched halls from pairs: median error of volume",
        median(errors.iter().map(|error| error.abs())),
        "%",
    );
    figures.lower("9 staged attics and pitched halls from pairs: worst", worst(errors), "%");
    Ok(())
}

fn real(name: &str, paths: Vec<PathBuf>, figures: &mut Figures) -> anyhow::Result<()> {
    let photos = paths.iter().map(|path| panaural::panorama::read_panorama(path)).collect::<Result<Vec<_>, _>>()?;
    let mut stations: Vec<Station> = photos.iter().filter_map(|photo| station(photo, TRIPOD_M).ok()).collect();
    let size_of = |stations: &[Station]| {
        let tour = join(stations, &QUICK, &|_, _| Ok(()))?.ok();
        anyhow::Ok(tour.map(|tour| {
            let size = tour.room.mesh.bounds().size();
            (
                tour.cameras.iter().filter(|camera| camera.is_placed).count(),
                Vec3::new(size.x.max(size.y), size.x.min(size.y), size.z),
            )
        }))
    };
    let whole = size_of(&stations)?;
    figures.higher(
        &format!("{name}, {} real photos: placed", paths.len()),
        whole.map_or(0.0, |whole| whole.0 as f64),
        "photos",
    );
    let Some((_, whole_m)) = whole.filter(|_| stations.len() > 2) else { return Ok(()) };
    let mut changes = Vec::new();
    for index in 0..stations.len() {
        let left_out = stations.remove(index);
        changes.extend(
            size_of(&stations)?.map(|(_, size_m)| f64::from(100.0 * (size_m / whole_m - 1.0).abs().max_element())),
        );
        stations.insert(index, left_out);
    }
    println!("       {whole_m:.2} m, and without each photo, where the rest still join: {changes:.1?} %");
    figures.lower(&format!("{name}: the most that leaving a photo out moves a dimension"), worst(changes), "%");
    Ok(())
}
