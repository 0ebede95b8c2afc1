//! The built-in materials' absorption at 63 Hz, where the published tables have none.

/// For sheets over a void, the absorption at 63 Hz over that at 125 Hz. A sheet of m kg/m² on d metres of air resonates at
/// 60 / √(m d) Hz, and absorbs most there. A pane absorbs what it lets through, which grows toward the bass.
const PANELS: [(f32, &[&str]); 4] = [
    // Panes.
    (1.8, &["glass", "window", "fitted_glass", "leaded_glass", "double_glazing"]),
    // Heavy sheets or deep voids, which resonate below 90 Hz.
    (
        1.3,
        &["plasterboard", "plasterboard_ceiling", "lined_ceiling", "secondary_glazing", "wood_floor", "sprung_floor"],
    ),
    // Between the two octaves.
    (1.0, &["drywall", "wood", "wood_ceiling", "door", "furnished_wall", "lined_wall", "industrial_ceiling"]),
    // Light sheets on battens, which resonate above 120 Hz.
    (0.6, &["plywood", "wood_panel", "joinery", "cabinet", "screen", "bass_trap"]),
];
/// A thin porous layer absorbs at most as the square of the frequency.
const STEEPEST_FALL: f32 = 0.25;
/// What the wall behind it absorbs.
const LEAST: f32 = 0.01;

/// Any other material that absorbs less at 125 Hz than at 250 Hz goes on falling by the same factor.
pub(super) fn at_63_hz(name: &str, at_125_hz: f32, at_250_hz: f32) -> f32 {
    match PANELS.iter().find(|(_, names)| names.contains(&name)) {
        Some((factor, _)) => factor * at_125_hz,
        None if at_125_hz < at_250_hz => (at_125_hz * (at_125_hz / at_250_hz).max(STEEPEST_FALL)).max(LEAST),
        None => at_125_hz,
    }
}
