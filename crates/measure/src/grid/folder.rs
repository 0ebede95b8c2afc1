//! A grid's folder: the responses, their table and the maps.

use std::path::Path;
use std::{fs, io};

use panaural_room::Room;
use panaural_signal::{Audio, SampleFormat};

use super::{Grid, GridError, GridResponses, Mapped, Sink};
use panaural_acoustics::response::Request;
use panaural_job::{Answer, Progress, Result, heeded};
use panaural_output::{Draft, OutputError, is_vacant, move_entries};

pub const TABLE_NAME: &str = "responses.csv";
pub const TOGETHER_NAME: &str = "all_sources.csv";

pub struct Written {
    pub responses: GridResponses,
    /// The names of the maps' files.
    pub maps: Vec<String>,
}

/// What goes into the folder beside the table.
#[derive(Clone, Copy, Debug)]
pub struct Contents<'a> {
    pub audio: bool,
    pub maps: &'a [Mapped],
    /// Whether an earlier grid there may be replaced.
    pub replace: bool,
}

/// Simulates the grid into `folder`. A failure leaves nothing behind.
pub fn write(
    room: &Room,
    grid: &Grid,
    request: &Request,
    folder: &Path,
    contents: Contents,
    progress: Progress<impl Answer>,
) -> Result<Written> {
    let progress = &heeded(progress);
    if !(is_vacant(folder) || contents.replace && folder.join(TABLE_NAME).is_file()) {
        return Err(GridError::Exists(folder.to_owned()).into());
    }
    let failed = |source| OutputError { path: folder.to_owned(), source };
    let draft = Draft::new(folder)?;
    fs::create_dir(draft.path()).map_err(failed)?;
    let grid = Grid {
        lateral: grid.lateral || contents.maps.iter().any(|mapped| mapped.is_lateral()),
        interaural: grid.interaural || contents.maps.iter().any(|mapped| mapped.is_interaural()),
        ..grid.clone()
    };
    let save =
        |name: &str, audio: Audio| audio.write_wav(draft.path().join(format!("{name}.wav")), SampleFormat::Float32);
    let responses =
        grid.simulate_for(contents.maps, room, request, contents.audio.then_some::<Sink>(&save), progress)?;

    let yaw_deg = request.world_from_listener.to_euler(glam::EulerRot::ZYX).0.to_degrees();
    fs::write(draft.path().join(TABLE_NAME), responses.table(contents.audio, yaw_deg)).map_err(failed)?;
    let mut maps = Vec::new();
    for (source, &mapped) in
        (0..responses.sources.len()).flat_map(|source| contents.maps.iter().map(move |mapped| (source, mapped)))
    {
        let name = format!("s{}_map_{}.svg", source + 1, mapped.key());
        fs::write(draft.path().join(&name), responses.map(room, source, mapped)).map_err(failed)?;
        maps.push(name);
    }
    if !responses.together.is_empty() {
        fs::write(draft.path().join(TOGETHER_NAME), responses.together_table()).map_err(failed)?;
    }
    for (mapped, map) in
        contents.maps.iter().filter_map(|&mapped| Some((mapped, responses.map_together(room, mapped)?)))
    {
        let name = format!("all_map_{}.svg", mapped.key());
        fs::write(draft.path().join(&name), map).map_err(failed)?;
        maps.push(name);
    }
    if folder.exists() {
        draft.finish_by(|draft| replace_files(draft, folder))?
    } else {
        draft.finish()?
    }
    Ok(Written { responses, maps })
}

/// Removes the earlier grid's responses and maps, and leaves whatever else people keep in the folder.
fn replace_files(draft: &Path, folder: &Path) -> io::Result<()> {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let is_ours = |name: &str| match name.strip_prefix('s').and_then(|rest| rest.split_once('_')) {
        Some((source, rest)) if is_number(source) => {
            rest.starts_with("map_") && rest.ends_with(".svg")
                || rest.strip_prefix('l').and_then(|rest| rest.strip_suffix(".wav")).is_some_and(is_number)
        }
        _ => name == TOGETHER_NAME || name.starts_with("all_map_") && name.ends_with(".svg"),
    };
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(is_ours) {
            fs::remove_file(entry.path())?;
        }
    }
    move_entries(draft, folder)
}
