//! What each year's DCASE challenge and its baseline expect.

use crate::labels::year::Year;
use crate::splits::{Role, TEST_FOLD, TRAINING_FOLD};

pub struct Preset {
    pub labels: Year,
    /// By number: the name of its folder in the challenge's own tools, and any others that it goes by.
    classes: &'static [&'static str],
    /// Those that its baseline trains, validates and tests on.
    folds: [u8; 3],
    pub max_overlap: f64,
    pub mics: &'static [&'static str],
}

/// The first names are those of SpatialScaper's folders.
const STARSS: &[&str] = &[
    "femaleSpeech",
    "maleSpeech",
    "clapping",
    "telephone phone",
    "laughter",
    "domesticSounds",
    "footsteps walk",
    "doorCupboard door",
    "music",
    "musicInstrument musicalInstrument",
    "waterTap faucet",
    "bell",
    "knock",
];
#[rustfmt::skip]
const OF_2019: &[&str] =
    &["knock", "drawer", "clearthroat", "phone", "keysDrop keys", "speech", "keyboard", "pageturn", "cough", "doorslam", "laughter"];
/// Those of the folders of NIGENS.
#[rustfmt::skip]
const OF_2020: &[&str] = &[
    "alarm", "baby cryingBaby", "crash", "dog barkingDog", "engine", "femaleScream", "femaleSpeech", "fire", "footsteps", "knock",
    "maleScream", "maleSpeech", "phone telephone", "piano",
];
#[rustfmt::skip]
const OF_2021: &[&str] = &[
    "alarm", "baby cryingBaby", "crash", "dog barkingDog", "femaleScream", "femaleSpeech", "footsteps", "knock", "maleScream",
    "maleSpeech", "phone telephone", "piano",
];
const LATEST: Preset = Preset {
    labels: Year::Y2024,
    classes: STARSS,
    folds: [TRAINING_FOLD, 5, TEST_FOLD],
    max_overlap: 3.0,
    mics: &["foa", "tetra"],
};

pub const PRESETS: [(&str, &Preset); 7] = [
    ("dcase2019", &Preset { labels: Year::Y2019, classes: OF_2019, folds: [3, 2, 1], max_overlap: 2.0, ..LATEST }),
    ("dcase2020", &Preset { labels: Year::Y2022, classes: OF_2020, folds: [3, 2, 1], max_overlap: 2.0, ..LATEST }),
    ("dcase2021", &Preset { labels: Year::Y2022, classes: OF_2021, folds: [3, 5, 6], ..LATEST }),
    ("dcase2022", &Preset { labels: Year::Y2022, ..LATEST }),
    ("dcase2023", &LATEST),
    ("dcase2024", &LATEST),
    ("dcase2025", &Preset { labels: Year::Y2025, mics: &["stereo"], ..LATEST }),
];

impl Preset {
    /// Every name with its number.
    pub fn classes(&self) -> impl Iterator<Item = (String, usize)> {
        self.classes
            .iter()
            .zip(0..)
            .flat_map(|(names, number)| names.split(' ').map(move |name| (name.to_owned(), number)))
    }

    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    pub fn fold(&self, role: Role) -> u8 {
        self.folds[role as usize]
    }
}
