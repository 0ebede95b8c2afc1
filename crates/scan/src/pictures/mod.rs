//! Pictures that show at a glance whether a scan worked.

mod faces;
mod materials;
mod overlay;
mod plan;

use panaural_room::Class;

pub use self::materials::materials_svg;
pub use self::overlay::model_on_photo;
pub use self::plan::floor_plan_svg;

fn hexadecimal([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn class_colour(class: Class) -> [u8; 3] {
    match class {
        Class::Ceiling => [225, 225, 235],
        Class::Floor => [150, 190, 140],
        Class::Wall => [50, 55, 65],
        Class::Window => [40, 175, 240],
        Class::Chair => [240, 190, 30],
        Class::Bed => [235, 120, 185],
        Class::Sofa => [150, 90, 210],
        Class::Table => [240, 120, 40],
        Class::Tv => [20, 70, 200],
        Class::Furniture => [150, 100, 60],
        Class::Objects => [30, 170, 140],
        Class::Opening => [230, 40, 50],
    }
}
