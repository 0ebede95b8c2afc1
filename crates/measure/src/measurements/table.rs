//! A CSV table of responses, or of parameters.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use panaural_room::Placement;
use panaural_signal::PerBand;
use panaural_table::text::{decoded, read_text};
use panaural_table::{Row, Table, frequency, names, number};
use rayon::prelude::*;

use super::columns::{Column, Quantity, Slot, band_of};
use super::{MOST_TEXT_BYTES, Measurement, Measurements, MeasurementsError, mean_values, rew};
use crate::analysis::claps_in;
use crate::positions::POSITION_COLUMNS;
use crate::{Parameter, mean};
use panaural_job::{Progress, Result};
use panaural_spatial::response_layout::{ResponseLayout, read_response};
use panaural_spatial::turned;

const MOST_MEASUREMENTS: usize = 1000;
const FORM: &str = "it needs a heading with source_x, source_y, source_z, listener_x, listener_y and listener_z, and \
                    with `file` for responses or with parameters such as t30_500 and c80_1000";
const THIRDS: &str =
    "an octave's decay can be a tenth longer than the mean of its thirds; give octaves, or the responses";
/// What programs put where they have no value.
const BLANKS: [&str; 9] = ["", "-", "–", "--", "na", "n/a", "nan", "null", "none"];

/// What tells the rows of one measurement from those of another.
#[derive(Clone, Debug, Default, PartialEq)]
struct Identity {
    file: String,
    name: String,
    channel: Option<usize>,
    placement: Option<Placement>,
    source_facing: Option<Vec3>,
}

struct Entry {
    identity: Identity,
    line: usize,
    /// Several are of thirds within the octave, or of repeats.
    values: BTreeMap<Slot, Vec<f64>>,
}

pub(super) fn read(path: &Path, text: &str, progress: Progress) -> Result<Measurements> {
    let invalid = |problem| MeasurementsError::Invalid { path: path.to_owned(), problem };
    let (mut entries, mut warnings) =
        if rew::is_rt60(text) { from_rew(text) } else { entries(&Table::parse(text)) }.map_err(invalid)?;
    let file_of = |entry: &Entry| path.with_file_name("").join(entry.identity.file.replace('\\', "/"));
    let unread = entries.iter().find(|entry| !entry.identity.file.is_empty() && (1..3).contains(&entry.values.len()));
    warnings.extend(unread.map(|entry| format!("line {}: its values are used, and its file is not read", entry.line)));
    for entry in entries.iter_mut().filter(|entry| entry.values.is_empty()) {
        let taken = entry.take_from_rew(&file_of(entry));
        warnings.extend(taken.map_err(|problem| invalid(format!("line {}: {problem}", entry.line)))?);
    }
    let has_thirds = entries.iter().any(|entry| entry.values.values().any(|values| values.len() == 3));
    warnings.extend(has_thirds.then(|| THIRDS.to_owned()));
    let mut list = Vec::new();
    for some in entries.chunks(8) {
        progress("analyzing the responses", list.len() as f32 / entries.len() as f32)?;
        let measured: Vec<_> = some.par_iter().map(|entry| entry.measurement(&file_of(entry))).collect();
        for (entry, measured) in some.iter().zip(measured) {
            list.push(measured.map_err(|problem| invalid(format!("line {}: {problem}", entry.line)))?);
        }
    }
    let unplaced: Vec<Measurement> = list.extract_if(.., |measurement| measurement.placement.is_none()).collect();
    if let Some(first) = unplaced.first() {
        let name = if unplaced.len() == 1 { first.name.clone() } else { format!("the mean of {}", unplaced.len()) };
        warnings.push(format!("{name} has no positions, so it stands for the room as a whole"));
        list.push(Measurement {
            name,
            values: mean_values(unplaced.iter().map(|each| &each.values)),
            ..Measurement::default()
        });
    }
    let files = entries.iter().filter(|entry| !entry.identity.file.is_empty()).map(file_of);
    Ok(Measurements { list, inputs: [path.to_owned()].into_iter().chain(files).collect(), warnings })
}

/// The measurements in the order of their first rows, and warnings.
fn entries(table: &Table) -> Result<(Vec<Entry>, Vec<String>), String> {
    let columns_of = |row: &Row| row.cells.iter().map(|cell| Column::named(cell)).collect::<Vec<_>>();
    let is_heading = |row: &Row| {
        let columns = columns_of(row);
        let has = |is_so: fn(&Column) -> bool| columns.iter().any(is_so);
        let has_values = has(|column| {
            matches!(column, Column::Value(Some(_), Some(_)) | Column::RowFrequency | Column::RowParameter)
        });
        columns.contains(&Column::File) || has_values || has(|column| matches!(column, Column::Position(_)))
    };
    let (heading, rows) = table.headed(is_heading).ok_or(FORM)?;
    let columns = columns_of(&heading);
    check(&heading, &columns).map_err(|fault| format!("line {}: {fault}", heading.line))?;

    let (mut entries, mut unread) = (Vec::<Entry>::new(), Vec::new());
    for row in rows {
        let cells = Cells { row: &row, columns: &columns };
        let at_line = |fault| format!("line {}: {fault}", row.line);
        let (identity, values) = (cells.identity().map_err(at_line)?, cells.values().map_err(at_line)?);
        let index = entries.iter().rposition(|entry| entry.identity == identity).unwrap_or(entries.len());
        if index == entries.len() {
            entries.push(Entry { identity, line: row.line, values: BTreeMap::new() });
        }
        if entries.len() > MOST_MEASUREMENTS {
            return Err(format!("it has more than {MOST_MEASUREMENTS} pairs of positions; a few dozen are enough"));
        }
        entries[index].add(values);
        let is_unread = |&at: &usize| {
            columns[at] == Column::Other && !heading.cell(at).is_empty() && number(row.cell(at)).is_some()
        };
        unread.extend((0..columns.len()).filter(is_unread).filter(|at| !unread.contains(at)).collect::<Vec<_>>());
    }
    let is_ours = |name: &&str| ["source", "listener"].contains(name) || crate::grid::POINT_COLUMNS.contains(name);
    let unread: Vec<&str> = unread.into_iter().map(|at| heading.cell(at)).filter(|name| !is_ours(name)).collect();
    let warning = (!unread.is_empty()).then(|| format!("these columns of numbers are not used: {}", unread.join(", ")));
    check_entries(&entries)?;
    Ok((without_directional_channels(entries), warning.into_iter().collect()))
}

/// As [`entries`]. REW knows no positions.
fn from_rew(text: &str) -> Result<(Vec<Entry>, Vec<String>), String> {
    let (exports, warning) = rew::parse(text)?;
    let entry = |rew::Export { name, line, values }| {
        let mut entry = Entry { identity: Identity { name, ..Identity::default() }, line, values: BTreeMap::new() };
        entry.add(values);
        entry
    };
    Ok((exports.into_iter().map(entry).collect(), warning.into_iter().collect()))
}

fn check_entries(entries: &[Entry]) -> Result<(), String> {
    let is_stray = |entry: &&Entry| entry.identity.placement.is_none() && entry.identity.file.is_empty();
    match entries.iter().find(is_stray) {
        _ if entries.is_empty() => Err("it has no rows under its heading".into()),
        Some(stray) if entries.iter().any(|entry| entry.identity.placement.is_some()) => Err(format!(
            "line {}: it has no positions, and other rows have; repeat them in each row, and remove means and deviations",
            stray.line
        )),
        _ => Ok(()),
    }
}

/// `analyze` lists every channel of an ambisonic response, of which only the first is the pressure.
fn without_directional_channels(mut entries: Vec<Entry>) -> Vec<Entry> {
    let is_lateral =
        |entry: &&Entry| entry.values.keys().any(|(parameter, _)| *parameter == Parameter::LateralFraction);
    let ambisonic: Vec<String> = entries.iter().filter(is_lateral).map(|entry| entry.identity.file.clone()).collect();
    entries.retain(|entry| {
        entry.identity.channel.is_none_or(|channel| channel == 1) || !ambisonic.contains(&entry.identity.file)
    });
    entries
}

fn check(heading: &Row, columns: &[Column]) -> Result<(), String> {
    let is_repeat = |&at: &usize| columns[at] != Column::Other && columns[..at].contains(&columns[at]);
    if let Some(at) = (0..columns.len()).find(is_repeat) {
        return Err(format!("there are two columns for `{}`", heading.cell(at)));
    }
    let lacking: Vec<&str> =
        (0..6).filter(|&at| !columns.contains(&Column::Position(at))).map(|at| POSITION_COLUMNS[at]).collect();
    if (1..6).contains(&lacking.len()) {
        return Err(format!("there is no column {}", lacking.join(", ")));
    }
    let has_content = columns.iter().any(|column| matches!(column, Column::File | Column::Value(..)));
    if has_content { Ok(()) } else { Err(FORM.into()) }
}

struct Cells<'a> {
    row: &'a Row,
    columns: &'a [Column],
}

impl Cells<'_> {
    /// Empty if the table has no such column.
    fn text(&self, column: Column) -> &str {
        self.columns.iter().position(|own| *own == column).map_or("", |at| self.row.cell(at))
    }

    fn number(&self, column: Column, name: &str) -> Result<Option<f32>, String> {
        match self.text(column) {
            "" => Ok(None),
            cell => number(cell)
                .filter(|value| value.abs() < 1e6)
                .map(|value| Some(value as f32))
                .ok_or_else(|| format!("the {name}, `{cell}`, is not a number")),
        }
    }

    fn identity(&self) -> Result<Identity, String> {
        if self.row.cells.iter().skip(self.columns.len()).any(|cell| number(cell).is_some()) {
            return Err("it has more values than the heading; are commas used as decimal marks?".into());
        }
        let coordinates = (0..6).filter_map(|at| self.number(Column::Position(at), POSITION_COLUMNS[at]).transpose());
        let placement = match coordinates.collect::<Result<Vec<f32>, _>>()?.as_slice() {
            [] => None,
            all @ [_, _, _, _, _, _] => {
                Some(Placement { source: Vec3::from_slice(all), listener: Vec3::from_slice(&all[3..]) })
            }
            _ => {
                return Err(
                    "the source and the listener each need x, y and z; if they are unknown, leave all six empty".into(),
                );
            }
        };
        let channel = match self.number(Column::Channel, "channel")? {
            Some(channel) if channel < 1.0 || channel.fract() != 0.0 => {
                return Err("channels are counted from 1".into());
            }
            channel => channel.map(|channel| channel as usize),
        };
        let pitch = self.number(Column::SourcePitch, "source_pitch")?.unwrap_or(0.0);
        let facing = |yaw: f32| turned(yaw, pitch) * Vec3::X;
        let source_facing = self.number(Column::SourceYaw, "source_yaw")?.map(facing);
        let (file, name) =
            (decoded(self.text(Column::File))?.to_owned(), names::plain(decoded(self.text(Column::Name))?));
        Ok(Identity { file, name, channel, placement, source_facing })
    }

    fn values(&self) -> Result<Vec<(Slot, f64)>, String> {
        let mut values = Vec::new();
        for (column, cell) in self.columns.iter().zip(&self.row.cells) {
            let Column::Value(quantity, hz) = *column else { continue };
            if BLANKS.contains(&cell.to_lowercase().as_str()) {
                continue;
            }
            let (named, band) = (self.text(Column::RowParameter), self.text(Column::RowFrequency));
            let quantity = quantity.or_else(|| Quantity::named(named)).ok_or_else(|| match named {
                "" => {
                    "nothing says which parameter this is; add a column `parameter`, or head the column as in t30_500"
                        .into()
                }
                _ => format!("`{named}` is no parameter; give T30, T20, EDT, C80, C50, D50, Ts or G"),
            })?;
            let Some(hz) = hz.or_else(|| frequency(band)) else {
                // Beside a response, a single number is a remark.
                if band.is_empty() && !self.text(Column::File).is_empty() {
                    continue;
                }
                if !band.is_empty() {
                    return Err(format!("`{band}` is no frequency; write it as 1000 or 1k"));
                }
                return Err(format!(
                    "the {} has no frequency; add a column `band_hz`, or head the column as in t30_500",
                    quantity.parameter.name()
                ));
            };
            let value = quantity.read(cell)?;
            values.extend(band_of(hz).map(|band| ((quantity.parameter, band), value)));
        }
        Ok(values)
    }
}

impl Entry {
    fn add(&mut self, values: Vec<(Slot, f64)>) {
        values.into_iter().for_each(|(slot, value)| self.values.entry(slot).or_default().push(value));
    }

    /// Takes the values of `file`, if that is REW's RT60 export, and returns its warning.
    fn take_from_rew(&mut self, file: &Path) -> Result<Option<String>, String> {
        let is_text =
            file.extension().is_some_and(|ending| ["txt", "csv"].iter().any(|text| ending.eq_ignore_ascii_case(text)));
        let text = is_text.then(|| read_text(file, MOST_TEXT_BYTES).ok()).flatten();
        let Some(text) = text.filter(|text| rew::is_rt60(text)) else { return Ok(None) };
        let in_file = |problem| format!("{}: {problem}", file.display());
        let (exports, warning) = rew::parse(&text).map_err(in_file)?;
        let [only]: [rew::Export; 1] = exports
            .try_into()
            .map_err(|_| in_file("it holds several measurements; export each to a file of its own".to_owned()))?;
        self.add(only.values);
        Ok(warning.map(in_file))
    }

    /// From its values, or if it has none from the response in `file`.
    fn measurement(&self, file: &Path) -> Result<Measurement, String> {
        let Identity { channel, placement, source_facing, .. } = self.identity;
        let names = [&self.identity.name, &self.identity.file];
        let name = names
            .into_iter()
            .find(|name| !name.is_empty())
            .cloned()
            .unwrap_or_else(|| format!("the entry of line {}", self.line));
        if !self.values.is_empty() {
            let in_band = |parameter, band| mean(self.values.get(&(parameter, band))?.iter().copied().map(Some));
            let parameters = self
                .values
                .keys()
                .map(|(parameter, _)| *parameter)
                .filter(|parameter| *parameter != Parameter::DecayRange);
            let values =
                parameters.map(|parameter| (parameter, PerBand::from_fn(|band| in_band(parameter, band)))).collect();
            return Ok(Measurement { name, placement, source_facing, values, ..Measurement::default() });
        }
        if self.identity.file.is_empty() {
            return Err("it has neither a file nor a value".into());
        }
        let (response, layout) = read_response(file).map_err(|error| error.to_string())?;
        let channel = channel.unwrap_or(1);
        if channel > 1 && matches!(layout, Some(ResponseLayout::Ambisonic(_))) {
            return Err(format!(
                "{name} is ambisonic, and only its channel 1 is the pressure; leave out channel {channel}"
            ));
        }
        let samples = response
            .channels()
            .get(channel - 1)
            .ok_or_else(|| format!("{} has no channel {channel}", file.display()))?;
        if let Some(count) = claps_in(samples, response.rate()) {
            return Err(format!("{name} holds {count} claps, and is no impulse response; give it as ‹recording›"));
        }
        let measured =
            Measurement::of_response(&name, samples, response.rate(), placement).map_err(|error| error.to_string())?;
        Ok(Measurement { source_facing, ..measured })
    }
}

#[cfg(test)]
mod tests {
    use panaural_signal::Band;

    use super::*;

    const PLACES: &str = "source_x,source_y,source_z,listener_x,listener_y,listener_z";

    fn read(text: &str) -> Result<Vec<(Option<Placement>, crate::Values)>, String> {
        let entries = entries(&Table::parse(text))?.0;
        entries
            .iter()
            .map(|entry| entry.measurement(Path::new("")).map(|found| (found.placement, found.values)))
            .collect()
    }

    #[test]
    fn every_shape_of_table_gives_the_same_values() {
        let at = "1,2,1.5,4,3,1.2";
        let clean = read(&format!("{PLACES},t30_500,t30_1000,c80_500\n{at},1.5,1.25,-2")).unwrap();
        assert_eq!(clean[0].1[&Parameter::T30][Band::Hz1000], Some(1.25));
        assert_eq!(clean[0].0.unwrap().listener, Vec3::new(4.0, 3.0, 1.2));
        for text in [
            format!("{PLACES},band_hz,T30 (s),C80 (dB)\n{at},500,1.5,-2\n{at},1000,1.25,n/a"),
            format!("{PLACES},Parameter,500 Hz,1 kHz\n{at},T30 (ms),1500,1250\n{at},C80,-2,"),
            format!("Hall\n{PLACES},t30_400,t30_630,t30_1k,c80_500\n{at},1.25,1.75,1.25,-2")
                .replace(',', ";")
                .replace('.', ","),
        ] {
            assert_eq!(read(&text).unwrap(), clean, "{text}");
        }
    }

    #[test]
    fn faults_are_named_with_their_line() {
        for (text, expected) in [
            ("a,b\n1,2".to_owned(), "it needs a heading"),
            ("name,t30_500\nA,1\nS\u{fffd}d,2".into(), "line 3: `S\u{fffd}d` has letters that could not be read"),
            ("file,source_x,source_y\n".into(), "line 1: there is no column source_z, listener_x"),
            (format!("{PLACES},t30_500\n1,2,1,4,3,,1.5"), "line 2: the source and the listener each need"),
            (format!("{PLACES},t30_500\n1,2,1,4,3,1,1,5"), "decimal marks"),
            (format!("{PLACES},t30_500\n\n1,2,1,4,3,1,1500"), "line 3: the T30 (s) must be from"),
            (format!("{PLACES},t30\n1,2,1,4,3,1,1.5"), "has no frequency"),
            (format!("{PLACES},band_hz,t30\n1,2,1,4,3,1,1.00,1.5"), "`1.00` is no frequency"),
            (format!("name,{PLACES},t30_500\nA,1,2,1,4,3,1,1.5\nStd dev,,,,,,,0.14"), "line 3: it has no positions"),
        ] {
            let problem = read(&text).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
