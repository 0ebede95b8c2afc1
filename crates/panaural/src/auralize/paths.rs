//! The paths file: a CSV table that says where the sources and the listener are, and when.

use std::io;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use glam::Vec3;

use super::{Cast, Curve, Performer, Track};

const MOST_BYTES: u64 = 256 << 20;
const LATEST_S: f64 = 86_400.0;
const LOUDEST_DB: f64 = 60.0;
/// Rows as close as this come from a tracker, whose angles wrap round. Further apart, they are a person's, who may
/// well mean a whole turn.
const TRACKED_STEP_S: f64 = 0.21;
const COLUMNS: [&str; 10] = ["time_s", "name", "x", "y", "z", "yaw_deg", "pitch_deg", "roll_deg", "gain_db", "start_s"];
const LISTENER: &str = "listener";

#[derive(Debug, thiserror::Error)]
pub enum PathsError {
    #[error("cannot read the paths {}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("cannot use the paths {}: {problem}", path.display())]
    Invalid { path: PathBuf, problem: String },
}

impl Cast {
    /// Gives each recording the rows of a paths file that name it.
    pub fn read(path: &Path, recordings: &[PathBuf]) -> Result<Self, PathsError> {
        let unreadable = |source| PathsError::Unreadable { path: path.to_owned(), source };
        let cast = match std::fs::metadata(path).map_err(unreadable)?.len() {
            ..=MOST_BYTES => parse(&encoding_rs::UTF_8.decode(&std::fs::read(path).map_err(unreadable)?).0, recordings),
            _ => Err(format!("it is larger than {} MB", MOST_BYTES >> 20)),
        };
        cast.map_err(|problem| PathsError::Invalid { path: path.to_owned(), problem })
    }
}

/// What the rows say of one source, or of the listener.
#[derive(Clone, Default)]
struct Keys {
    position: Vec<(f64, Vec3)>,
    /// Yaw, pitch, roll and gain.
    numbers: [Vec<(f64, f32)>; 4],
    start_s: Option<f64>,
}

fn parse(text: &str, recordings: &[PathBuf]) -> Result<Cast, String> {
    let text = without_comments(text);
    let (heading_line, delimiter, heading) = find_heading(&text)?;
    let columns = name_columns(&heading).map_err(|fault| format!("line {heading_line}: {fault}"))?;
    let (mut listener, mut sources) = (Keys::default(), vec![Keys::default(); recordings.len()]);
    let body = text.splitn(heading_line + 1, '\n').nth(heading_line).unwrap_or_default();
    let mut rows = 0;
    for record in records(body, delimiter) {
        let row = Row { record: &record, heading: &heading, columns: &columns };
        let added = identify(row.cell("name"), recordings).and_then(|source| match source {
            Some(index) => row.add_to(&mut sources[index]),
            None if row.cell("start_s").is_empty() => row.add_to(&mut listener),
            None => Err("start_s is for sources, not for the listener".into()),
        });
        let line = heading_line as u64 + record.position().map_or(0, csv::Position::line);
        added.map_err(|fault| format!("line {line}: {fault}"))?;
        rows += 1;
    }
    if rows == 0 {
        return Err("it has no rows under its heading".into());
    }
    let performer = |(keys, dry): (Keys, &PathBuf)| {
        let start_s = keys.start_s.unwrap_or(0.0);
        Ok(Performer { dry: dry.clone(), start_s, track: keys.into_track(&dry.display().to_string())? })
    };
    let sources = sources.into_iter().zip(recordings).map(performer).collect::<Result<_, String>>()?;
    Ok(Cast { sources, listener: listener.into_track("the listener")? })
}

/// Comments and empty lines become one space, so that each line stays a record and keeps its number.
fn without_comments(text: &str) -> String {
    // A spreadsheet's failed formula looks like a comment, and must not pass for one.
    const FAILURES: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    let is_comment = |line: &str| line.starts_with('#') && !FAILURES.iter().any(|failure| line.starts_with(failure));
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let kept =
        lines.map(|line| if line.is_empty() || is_comment(line.trim_start_matches([' ', '"'])) { " " } else { line });
    kept.flat_map(|line| [line, "\n"]).collect()
}

/// Leaves out empty rows.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let records = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    records.filter(|record| !record.as_slice().is_empty())
}

/// Returns the heading's line, counted from 1, the delimiter, and the heading. Titles may stand above it.
fn find_heading(text: &str) -> Result<(usize, u8, StringRecord), String> {
    let as_heading = |(number, line): (usize, &str)| {
        let delimiter = [b';', b'\t'].into_iter().find(|&mark| line.contains(char::from(mark))).unwrap_or(b',');
        let cells = records(line, delimiter).next()?;
        cells.iter().any(|cell| column_named(cell) == Some("time_s")).then_some((number, delimiter, cells))
    };
    (1..=100).zip(text.lines()).find_map(as_heading).ok_or("it has no heading such as `time_s,name,x,y,z`".into())
}

fn name_columns(heading: &StringRecord) -> Result<Vec<Option<&'static str>>, String> {
    let columns: Vec<_> = heading.iter().map(column_named).collect();
    match COLUMNS.into_iter().find(|&name| columns.iter().filter(|&&column| column == Some(name)).count() > 1) {
        Some(twice) => Err(format!("there are two columns for {twice}")),
        None if columns.contains(&Some("name")) => Ok(columns),
        None => Err(format!("there is no column `name`, which says whether a row is a source's or the {LISTENER}'s")),
    }
}

/// A name may be in any case, and its unit may be left out or written as in `Time (s)` and `x_m`.
fn column_named(cell: &str) -> Option<&'static str> {
    let given: String = cell.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect();
    COLUMNS.into_iter().find(|name| {
        let (word, unit) = name.split_once('_').unwrap_or((name, "m"));
        given.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest == unit)
    })
}

/// The index of the recording that a row names, or `None` for the listener.
fn identify(name: &str, recordings: &[PathBuf]) -> Result<Option<usize>, String> {
    let lower = name.to_lowercase();
    if lower == LISTENER {
        return Ok(None);
    }
    let by_number = lower.trim_start_matches("source").trim().parse().ok();
    if let Some(number) = by_number.filter(|number| (1..=recordings.len()).contains(number)) {
        return Ok(Some(number - 1));
    }
    let is_named = |path: &Path| {
        let spellings = [Some(path.as_os_str()), path.file_name(), path.file_stem()];
        spellings.into_iter().flatten().any(|spelling| spelling.to_string_lossy().to_lowercase() == lower)
    };
    let mut named = (0..recordings.len()).filter(|&index| is_named(&recordings[index]));
    match (named.next(), named.next()) {
        (Some(index), None) => Ok(Some(index)),
        (Some(_), Some(_)) => Err(format!("several recordings are called `{name}`; give the number of one, from 1")),
        _ if recordings.len() == 1 && lower == "source" => Ok(Some(0)),
        _ => Err(format!(
            "the name `{name}` must be `{LISTENER}`, the file name of a recording, or its number from 1 to {}",
            recordings.len()
        )),
    }
}

struct Row<'a> {
    record: &'a StringRecord,
    heading: &'a StringRecord,
    columns: &'a [Option<&'static str>],
}

impl Row<'_> {
    fn cell(&self, name: &str) -> &str {
        let cell =
            self.columns.iter().position(|&column| column == Some(name)).and_then(|index| self.record.get(index));
        cell.unwrap_or_default().trim_matches('"')
    }

    /// `None` for an empty cell.
    fn number(&self, name: &str, lowest: f64, highest: f64) -> Result<Option<f64>, String> {
        let cell = self.cell(name);
        match parse_number(cell) {
            _ if cell.is_empty() => Ok(None),
            Some(number) if (lowest..=highest).contains(&number) => Ok(Some(number)),
            _ => Err(format!("{name} must be a number from {lowest} to {highest}, and is `{cell}`")),
        }
    }

    /// Remarks may stand in any other column. A number there was meant to count, and so is an error.
    fn check_other_columns(&self) -> Result<(), String> {
        let is_lost = |&(index, cell): &(usize, &str)| {
            // A table's row numbers come first, and have no heading.
            let is_row_number = index == 0 && self.heading[0].is_empty();
            !is_row_number && self.columns.get(index).is_none_or(Option::is_none) && parse_number(cell).is_some()
        };
        match self.record.iter().enumerate().find(is_lost).map(|(index, _)| self.heading.get(index)) {
            None => Ok(()),
            Some(None | Some("")) => {
                Err("it has more values than the heading; are commas used as decimal marks?".into())
            }
            Some(Some(title)) => Err(format!("`{title}` is no column; the columns are {}", COLUMNS.join(", "))),
        }
    }

    fn add_to(&self, keys: &mut Keys) -> Result<(), String> {
        const LARGE: f64 = 1e6;
        self.check_other_columns()?;
        let time_s = self.number("time_s", 0.0, LATEST_S)?.ok_or("it has no time_s")?;
        let [x, y, z] = ["x", "y", "z"].map(|axis| self.number(axis, -LARGE, LARGE));
        match (x?, y?, z?) {
            (Some(x), Some(y), Some(z)) => keys.position.push((time_s, Vec3::new(x as f32, y as f32, z as f32))),
            (None, None, None) => {}
            _ => return Err("a position needs all of x, y and z".into()),
        }
        let limits = [("yaw_deg", LARGE), ("pitch_deg", LARGE), ("roll_deg", LARGE), ("gain_db", LOUDEST_DB)];
        for (keys, (name, highest)) in keys.numbers.iter_mut().zip(limits) {
            keys.extend(self.number(name, -LARGE, highest)?.map(|number| (time_s, number as f32)));
        }
        match (self.number("start_s", 0.0, LATEST_S)?, keys.start_s) {
            (Some(new), Some(old)) if new != old => return Err(format!("this source already has the start_s {old}")),
            (new, old) => keys.start_s = new.or(old),
        }
        Ok(())
    }
}

/// A comma that is still within a cell is a decimal comma.
fn parse_number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok()
}

impl Keys {
    fn into_track(self, whose: &str) -> Result<Track, String> {
        let [yaw, pitch, roll, gain] = self.numbers.map(|keys| in_order(keys, whose));
        Ok(Track {
            position: Curve::new(in_order(self.position, whose)?),
            yaw_deg: Curve::new(unwrapped(yaw?)),
            pitch_deg: Curve::new(unwrapped(pitch?)),
            roll_deg: Curve::new(unwrapped(roll?)),
            gain_db: Curve::new(gain?),
        })
    }
}

fn in_order<T: PartialEq>(mut keys: Vec<(f64, T)>, whose: &str) -> Result<Vec<(f64, T)>, String> {
    keys.sort_by(|a, b| a.0.total_cmp(&b.0));
    keys.dedup();
    match keys.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(format!("two rows for {whose} differ, and both have the time {} s", pair[0].0)),
        None => Ok(keys),
    }
}

fn unwrapped(mut angles_deg: Vec<(f64, f32)>) -> Vec<(f64, f32)> {
    let mut added = 0.0;
    for index in 1..angles_deg.len() {
        let ((before_s, before), (time_s, angle)) = (angles_deg[index - 1], angles_deg[index]);
        if time_s - before_s <= TRACKED_STEP_S {
            added = 360.0 * ((before - angle) / 360.0).round();
        }
        angles_deg[index].1 += added;
    }
    angles_deg
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str =
        "time_s,name,x,y,z,yaw_deg,start_s\n0,listener,1,2,1.5,-90,\n0,tuba,4,1,1,,2.5\n4,tuba,4,3,1,,\n";

    fn read(text: &str) -> Result<Cast, String> {
        parse(text, &["band/tuba.wav".into(), "voice.flac".into()])
    }

    #[test]
    fn rows_go_to_whom_they_name() {
        let cast = read(CLEAN).unwrap();
        assert_eq!(cast.listener.yaw_deg.at(9.0), Some(-90.0));
        assert_eq!(cast.sources[0].track.position.at(1.0), Some(Vec3::new(4.0, 1.5, 1.0)));
        assert_eq!((cast.sources[0].start_s, &cast.sources[1].track), (2.5, &Track::default()));
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_the_clean_one() {
        let variants = [
            CLEAN.replace(',', ";").replace('.', ",").replace('\n', ";\r\n"),
            CLEAN.replace("start_s", "start_s,remarks").replace("2.5", "2.5,on stage").replace('\n', "\r"),
            CLEAN.replace(',', "\t").replace("time_s", "Time (s)").replace("yaw_deg", "Yaw").replace('-', "−"),
            format!("Walk through the hall\n\n{}\n,,,\n# end", CLEAN.replace(',', ", ").replace("tuba", "TUBA.wav")),
            "name,time,z,y,x,start,yaw\n1,4,1,3,4\nListener,0,1.5,2,1,,-90\n\"1\",0,1,1,4,2.5\n1,4,1,3,4".to_owned(),
        ];
        variants.iter().for_each(|text| assert_eq!(read(text), read(CLEAN), "{text}"));
    }

    #[test]
    fn a_trackers_angles_go_the_short_way_and_a_persons_as_written() {
        let yaw = |rows: &str, time_s| read(&format!("time,name,yaw\n{rows}")).unwrap().listener.yaw_deg.at(time_s);
        assert_eq!(yaw("0,listener,170\n0.125,listener,-170\n1.125,listener,-160", 0.625), Some(195.0));
        assert_eq!(yaw("0,listener,0\n4,listener,360", 2.0), Some(180.0));
    }

    #[test]
    fn faults_are_named_with_their_line() {
        for (text, expected) in [
            ("", "no heading"),
            ("time_s,name\n", "no rows"),
            ("time_s,name,yaw_rad\n0,tuba,1\n", "line 2: `yaw_rad` is no column"),
            ("time_s,x,y,z\n", "line 1: there is no column `name`"),
            ("time_s,name\n#REF!,tuba\n", "is `#REF!`"),
            ("time_s,name,x\r\n\r\n# note\r\n0,tuba,1\r\n", "line 4: a position needs all"),
            ("time_s,name\r\n0,tuba\r\n0,drum\r\n", "line 3: the name `drum`"),
            ("time_s,name,yaw\n0,tuba,nan\n", "line 2: yaw_deg must be a number"),
            ("time_s,name,yaw\n0,tuba,1,5\n", "decimal marks"),
            ("time_s,name,yaw\n0,tuba,1\n0,tuba,2\n", "both have the time 0 s"),
        ] {
            let problem = read(text).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
