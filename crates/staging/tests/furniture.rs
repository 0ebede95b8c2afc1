//! Furniture from a library, and what it fills.

use std::io::Write;
use std::path::Path;

use glam::{Vec2, Vec3};
use panaural_room::Class;
use panaural_staging::{Catalogue, CatalogueError, Piece, Share, Stage};

/// An L in section, lying along x: a seat, and a back on the side of −z.
const SOFA_OBJ: &str = "v 0 0 0\nv 0 0 2\nv 0 1 2\nv 0 1 0.5\nv 0 2 0.5\nv 0 2 0\n\
    v 4 0 0\nv 4 0 2\nv 4 1 2\nv 4 1 0.5\nv 4 2 0.5\nv 4 2 0\n\
    f 4 5 6 1 2 3\nf 10 11 12 7 8 9\nf 2 3 9 8\nf 3 4 10 9\nf 4 5 11 10\nf 5 6 12 11\nf 6 1 7 12\n";

fn write_library(folder: &Path, sofas: usize) {
    let mut archive = zip::ZipWriter::new(std::fs::File::create(folder.join("sofas.SH3F")).unwrap());
    let entry = |n| {
        format!(
            "name#{n}=Sofa\r\ncategory#{n}=Living room\r\nmodel#{n}=/a/sofa.obj\r\nwidth#{n}=200\r\ndepth#{n}=90\r\nheight#{n}=88\r\n"
        )
    };
    for (name, text) in [
        ("PluginFurnitureCatalog.properties", (1..=sofas).map(entry).collect::<String>()),
        ("a/sofa.obj", SOFA_OBJ.into()),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
}

/// `share` runs from 0 to 1 across the piece, from its back to its front, and up.
fn class_within(stage: &Stage, piece: &Piece, share: Vec3) -> Option<Class> {
    let offset = (share - 0.5) * piece.size;
    stage.occupancy().column(&[piece.centre + Vec2::from_angle(piece.yaw).rotate(offset.truncate()).extend(offset.z)])
        [0]
}

#[test]
fn a_quarter_of_the_meshes_is_held_out() {
    let folder = tempfile::tempdir().unwrap();
    write_library(folder.path(), 8);
    assert_eq!(
        [Share::Training, Share::HeldOut].map(|share| Catalogue::read(folder.path(), share).unwrap().meshes()),
        [6, 2]
    );
}

#[test]
fn a_mesh_without_a_bottom_is_solid_and_has_its_back_at_the_back() {
    let folder = tempfile::tempdir().unwrap();
    write_library(folder.path(), 2);
    let catalogue = Catalogue::read(folder.path(), Share::HeldOut).unwrap();
    let sofa_of = |stage: Stage| Some((*stage.pieces.iter().find(|piece| piece.class == Class::Sofa)?, stage));
    for (sofa, stage) in (0..).filter_map(|seed| sofa_of(Stage::from_catalogue(seed, &catalogue))).take(3) {
        let at = |y, z| class_within(&stage, &sofa, Vec3::new(0.5, y, z));
        assert_eq!([at(0.6, 0.25), at(0.12, 0.8), at(0.7, 0.8)], [Some(Class::Sofa), Some(Class::Sofa), None]);
    }
}

#[test]
fn there_is_air_under_a_table_and_floor_under_that() {
    let stage = Stage::from_seed(1);
    let table = stage.pieces.iter().find(|piece| piece.class == Class::Table).unwrap();
    let column = [0.97, 0.5, 0.0].map(|z| class_within(&stage, table, Vec3::new(0.5, 0.5, z)));
    assert_eq!(column, [Some(Class::Table), None, Some(Class::Floor)]);
}

#[test]
fn a_missing_or_broken_library_is_named() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Catalogue::read(folder.path(), Share::Training), Err(CatalogueError::Empty(_))));
    std::fs::write(folder.path().join("cut.sh3f"), b"PK").unwrap();
    assert!(Catalogue::read(folder.path(), Share::Training).err().unwrap().to_string().contains("cut.sh3f"));
}
