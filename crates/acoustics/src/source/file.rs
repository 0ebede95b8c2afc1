//! A directivity from a CSV table of levels.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use panaural_room::material::into_octaves;
use panaural_signal::PerBand;

use super::pattern::{ByAngle, Pattern};

const MOST_BYTES: u64 = 32 << 20;
/// Louder than this, a table holds absolute levels, not levels against a source of gain 1.
const LOUDEST_DB: f32 = 40.0;
const FORM: &str = "the first row must be `angle_deg`, or `azimuth_deg,elevation_deg`, and then frequencies in Hz, \
                    as in `angle_deg,125,250,500`";

#[derive(Debug, thiserror::Error)]
pub enum DirectivityError {
    #[error("cannot read the directivity {}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("cannot use the directivity {}: {problem}", path.display())]
    Invalid { path: PathBuf, problem: String },
}

/// Which columns hold what.
struct Columns {
    /// The angle from the front alone, or elevation and azimuth.
    angles: Vec<usize>,
    /// By rising frequency.
    levels: Vec<(f32, usize)>,
}

pub fn read(path: &Path) -> Result<Pattern, DirectivityError> {
    let mut bytes = Vec::new();
    (File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes)))
        .map_err(|source| DirectivityError::Unreadable { path: path.to_owned(), source })?;
    let pattern = match bytes.len() as u64 {
        ..=MOST_BYTES => parse(&encoding_rs::UTF_8.decode(&bytes).0),
        _ => Err(format!("it is larger than {} MB", MOST_BYTES >> 20)),
    };
    pattern.map_err(|problem| DirectivityError::Invalid { path: path.to_owned(), problem })
}

fn parse(text: &str) -> Result<Pattern, String> {
    let text = text.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r'])).filter(|(_, line)| !line.trim_start().starts_with('#'));
    let mut lines = lines.filter(|(_, line)| line.contains(char::is_alphanumeric));
    lines.clone().next().ok_or("it is empty")?;
    let names_an_angle = |cell: &String| ["angle", "azimuth"].iter().any(|name| cell.starts_with(name));
    let as_heading = |(_, line): (usize, &str)| {
        let delimiter = [b';', b'\t'].into_iter().find(|&mark| line.contains(char::from(mark))).unwrap_or(b',');
        let cells = cells(line, delimiter);
        (cells.len() > 1 && cells.iter().any(names_an_angle)).then_some((cells, delimiter))
    };
    let (heading, delimiter) = lines.find_map(as_heading).ok_or(FORM)?;
    let columns = Columns::of(&heading)?;
    let row = |(number, line)| columns.row(&cells(line, delimiter)).map_err(|fault| format!("line {number}: {fault}"));
    let mut rows = lines.map(row).collect::<Result<Vec<_>, _>>()?;
    rows.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]).then(a.0[1].total_cmp(&b.0[1])));
    rows.dedup();
    if rows.len() < 2 {
        return Err("it needs rows for at least two directions".into());
    }
    if let Some(pair) = rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let direction = match (columns.angles.len(), pair[0].0) {
            (1, [angle, _]) => format!("the angle {angle}°"),
            (_, [elevation, azimuth]) => format!("azimuth {azimuth}°, elevation {elevation}°"),
        };
        return Err(format!("two rows give different levels for {direction}"));
    }
    let by = |angle: usize, rows: &[([f32; 2], PerBand)]| -> ByAngle<PerBand> {
        rows.iter().map(|(angles, gain)| (angles[angle], *gain)).collect()
    };
    Ok(match columns.angles.len() {
        1 => Pattern::Axial(by(0, &rows)),
        _ => Pattern::Rings(rows.chunk_by(|a, b| a.0[0] == b.0[0]).map(|ring| (ring[0].0[0], by(1, ring))).collect()),
    })
}

fn cells(line: &str, delimiter: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().trim_matches('"').to_lowercase()).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}

/// A comma that is still within a cell is a decimal comma.
fn number(cell: &str) -> Option<f32> {
    cell.replace(',', ".").replace('−', "-").trim().parse().ok().filter(|number: &f32| !number.is_nan())
}

impl Columns {
    fn of(heading: &[String]) -> Result<Self, String> {
        let find = |name: &str| heading.iter().position(|cell| cell.starts_with(name));
        let angles = match (find("angle"), find("elevation"), find("azimuth")) {
            (Some(angle), None, None) => vec![angle],
            (None, Some(elevation), Some(azimuth)) => vec![elevation, azimuth],
            _ => return Err(FORM.into()),
        };
        let frequency = |column: usize| {
            let cell = heading[column].trim_end_matches("hz").trim_end();
            let hz = cell.strip_suffix('k').map_or_else(|| number(cell), |kilo| Some(1000.0 * number(kilo)?));
            let hz = hz.filter(|hz| (10.0..=100_000.0).contains(hz));
            hz.map(|hz| (hz, column)).ok_or_else(|| format!("`{}` is no frequency; {FORM}", heading[column]))
        };
        let others = (0..heading.len()).filter(|column| !angles.contains(column));
        let mut levels = others.map(frequency).collect::<Result<Vec<_>, _>>()?;
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        match levels.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(format!("two columns are for {} Hz", pair[0].0)),
            None if levels.is_empty() => Err(FORM.into()),
            None => Ok(Self { angles, levels }),
        }
    }

    /// The angles of a row, and its gains.
    fn row(&self, cells: &[String]) -> Result<([f32; 2], PerBand), String> {
        let count = self.angles.len() + self.levels.len();
        if cells.len() != count {
            return Err(format!("it has {} values, and the first row {count}", cells.len()));
        }
        let read = |cell: &String| number(cell).ok_or_else(|| format!("`{cell}` is not a number"));
        let values = cells.iter().map(read).collect::<Result<Vec<f32>, _>>()?;
        let within = |column: usize, name: &str, lowest: f32, highest: f32| match values[column] {
            angle if (lowest..=highest).contains(&angle) => Ok(angle + 0.0),
            angle => Err(format!("{name} runs from {lowest} to {highest} degrees, and this is {angle}")),
        };
        let angles = match self.angles[..] {
            [elevation, azimuth] => [
                within(elevation, "elevation", -90.0, 90.0)?,
                within(azimuth, "azimuth", -360.0, 360.0)?.rem_euclid(360.0) + 0.0,
            ],
            _ => [within(self.angles[0], "the angle from the front", 0.0, 180.0)?, 0.0],
        };
        if let Some(&(_, column)) = self.levels.iter().find(|&&(_, column)| values[column] > LOUDEST_DB) {
            return Err(format!("{} dB is too high; give levels against the front, which has 0 dB", values[column]));
        }
        let (frequencies_hz, energies): (Vec<f32>, Vec<f32>) =
            self.levels.iter().map(|&(hz, column)| (hz, 10f32.powf(values[column] / 10.0))).unzip();
        Ok((angles, into_octaves(&frequencies_hz, &energies).map(f32::sqrt)))
    }
}
