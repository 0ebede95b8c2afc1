//! The paths file: a CSV table that says where the sources and the listener are, and when.

use std::io;
use std::path::{Path, PathBuf};

use glam::Vec3;
use panaural_table::text::decoded;
use panaural_table::{Table, names, number};

use super::cast::{Cast, Performer};
use super::track::{Curve, Track};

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

panaural_job::fault!(PathsError);

impl Cast {
    /// Gives each recording the rows of a paths file that name it.
    pub fn read(path: &Path, recordings: &[PathBuf]) -> Result<Self, PathsError> {
        let unreadable = |source| PathsError::Unreadable { path: path.to_owned(), source };
        let table = Table::read(path, MOST_BYTES).map_err(unreadable)?;
        parse(&table, recordings).map_err(|problem| PathsError::Invalid { path: path.to_owned(), problem })
    }
}

impl Track {
    /// From rows of the time, x, y and z, and any of yaw, pitch, roll and gain after them. `whose` names it in a fault.
    pub fn of_rows(rows: &[Vec<f64>], whose: &str) -> panaural_job::Result<Self> {
        let (names, mut keys) =
            (COLUMNS.into_iter().filter(|name| !["name", "start_s"].contains(name)), Keys::default());
        let added = rows.iter().enumerate().try_for_each(|(index, numbers)| {
            let number =
                |name: &str| Ok(names.clone().zip(numbers).find(|(own, _)| *own == name).map(|(_, &number)| number));
            let added = if numbers.len() > names.clone().count() {
                Err("it has too many values".into())
            } else {
                keys.add(number)
            };
            added.map_err(|fault| format!("row {index} of the path of {whose}: {fault}"))
        });
        added.and_then(|()| keys.into_track(whose)).map_err(panaural_job::Error::malformed)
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

fn parse(table: &Table, recordings: &[PathBuf]) -> Result<Cast, String> {
    let headed = table.headed(|row| row.cells.iter().any(|cell| column_named(cell) == Some("time_s")));
    let (heading, records) = headed.ok_or("it has no heading such as `time_s,name,x,y,z`")?;
    let columns = name_columns(&heading.cells).map_err(|fault| format!("line {}: {fault}", heading.line))?;
    let (mut listener, mut sources) = (Keys::default(), vec![Keys::default(); recordings.len()]);
    let mut rows = 0;
    for record in records {
        let row = Row { cells: &record.cells, heading: &heading.cells, columns: &columns };
        let added = identify(row.cell("name"), recordings).and_then(|source| match source {
            Some(index) => row.add_to(&mut sources[index]),
            None if row.cell("start_s").is_empty() => row.add_to(&mut listener),
            None => Err("start_s is for sources, not for the listener".into()),
        });
        added.map_err(|fault| format!("line {}: {fault}", record.line))?;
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

fn name_columns(heading: &[String]) -> Result<Vec<Option<&'static str>>, String> {
    let columns: Vec<_> = heading.iter().map(|cell| column_named(cell)).collect();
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

/// The index of the recording that a row names, or `None` for the listener. A file's name goes before a number, since
/// a shell lists `source10.wav` before `source2.wav`.
fn identify(name: &str, recordings: &[PathBuf]) -> Result<Option<usize>, String> {
    let lower = names::key(decoded(name)?);
    if lower == LISTENER {
        return Ok(None);
    }
    let number = lower.trim_start_matches("source").trim().parse::<usize>().ok();
    let numbered = number.filter(|number| (1..=recordings.len()).contains(number)).map(|number| number - 1);
    let is_named = |path: &Path| {
        let spellings = [Some(path.as_os_str()), path.file_name(), path.file_stem()];
        spellings.into_iter().flatten().any(|spelling| names::key(&spelling.to_string_lossy()) == lower)
    };
    let mut named = (0..recordings.len()).filter(|&index| is_named(&recordings[index]));
    match (named.next(), named.next()) {
        (Some(index), None) => Ok(Some(index)),
        _ if numbered.is_some() => Ok(numbered),
        (Some(_), Some(_)) => Err(format!("several recordings are called `{name}`; give the number of one, from 1")),
        _ if recordings.len() == 1 && lower == "source" => Ok(Some(0)),
        _ => Err(format!(
            "the name `{name}` must be `{LISTENER}`, the file name of a recording, or its number from 1 to {}",
            recordings.len()
        )),
    }
}

struct Row<'a> {
    cells: &'a [String],
    heading: &'a [String],
    columns: &'a [Option<&'static str>],
}

impl Row<'_> {
    fn cell(&self, name: &str) -> &str {
        let cell = self.columns.iter().position(|&column| column == Some(name)).and_then(|index| self.cells.get(index));
        cell.map_or("", String::as_str)
    }

    /// `None` for an empty cell.
    fn number(&self, name: &str) -> Result<Option<f64>, String> {
        let cell = Some(self.cell(name)).filter(|cell| !cell.is_empty());
        cell.map(|cell| number(cell).ok_or_else(|| format!("{name} must be a number, and is `{cell}`"))).transpose()
    }

    /// Remarks may stand in any other column. A number there was meant to count, and so is an error.
    fn check_other_columns(&self) -> Result<(), String> {
        let is_lost = |&(index, cell): &(usize, &String)| {
            // A table's row numbers come first, and have no heading.
            let is_row_number = index == 0 && self.heading[0].is_empty();
            !is_row_number && self.columns.get(index).is_none_or(Option::is_none) && number(cell).is_some()
        };
        match self.cells.iter().enumerate().find(is_lost).map(|(index, _)| self.heading.get(index).map(String::as_str))
        {
            None => Ok(()),
            Some(None | Some("")) => {
                Err("it has more values than the heading; are commas used as decimal marks?".into())
            }
            Some(Some(title)) => Err(format!("`{title}` is no column; the columns are {}", COLUMNS.join(", "))),
        }
    }

    fn add_to(&self, keys: &mut Keys) -> Result<(), String> {
        self.check_other_columns()?;
        keys.add(|name| self.number(name))
    }
}

impl Keys {
    /// `given` has a row's number in each column.
    fn add(&mut self, given: impl Fn(&str) -> Result<Option<f64>, String>) -> Result<(), String> {
        const LARGE: f64 = 1e6;
        let number = |name: &str, lowest: f64, highest: f64| match given(name)? {
            Some(number) if !(lowest..=highest).contains(&number) => {
                Err(format!("{name} must be a number from {lowest} to {highest}, and is `{number}`"))
            }
            number => Ok(number),
        };
        let time_s = number("time_s", 0.0, LATEST_S)?.ok_or("it has no time_s")?;
        let [x, y, z] = ["x", "y", "z"].map(|axis| number(axis, -LARGE, LARGE));
        match (x?, y?, z?) {
            (Some(x), Some(y), Some(z)) => self.position.push((time_s, Vec3::new(x as f32, y as f32, z as f32))),
            (None, None, None) => {}
            _ => return Err("a position needs all of x, y and z".into()),
        }
        let limits = [("yaw_deg", LARGE), ("pitch_deg", LARGE), ("roll_deg", LARGE), ("gain_db", LOUDEST_DB)];
        for (keys, (name, highest)) in self.numbers.iter_mut().zip(limits) {
            keys.extend(number(name, -LARGE, highest)?.map(|number| (time_s, number as f32)));
        }
        match (number("start_s", 0.0, LATEST_S)?, self.start_s) {
            (Some(new), Some(old)) if new != old => return Err(format!("this source already has the start_s {old}")),
            (new, old) => self.start_s = new.or(old),
        }
        Ok(())
    }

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
        parse(&Table::parse(text), &["band/tuba.wav".into(), "voice.flac".into()])
    }

    #[test]
    fn rows_go_to_whom_they_name() {
        let cast = read(CLEAN).unwrap();
        assert_eq!(cast.listener.yaw_deg.at(9.0), Some(-90.0));
        assert_eq!(cast.sources[0].track.position.at(1.0), Some(Vec3::new(4.0, 1.5, 1.0)));
        assert_eq!((cast.sources[0].start_s, &cast.sources[1].track), (2.5, &Track::default()));
    }

    #[test]
    fn a_file_that_is_named_like_a_number_keeps_its_rows() {
        let recordings = ["source1.wav", "source10.wav", "source2.wav", "1.wav"].map(PathBuf::from);
        for (name, index) in [("source2", 2), ("1", 3), ("2", 1), ("source 3", 2)] {
            assert_eq!(identify(name, &recordings), Ok(Some(index)), "{name}");
        }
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
