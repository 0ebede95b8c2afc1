//! Responses over a grid of listeners: a data set with its table, and maps of its parameters.

mod folder;
mod levels;
mod map;

use glam::{Vec2, Vec3};
use panaural_acoustics::Source;
use panaural_room::{FreeAir, Placement, Room};
use panaural_signal::analysis::ReceivedSpeech;
use panaural_signal::{Audio, AudioError, Band, Spectrum};
use panaural_spatial::ambisonics::Convention;
use panaural_spatial::{Microphone, Renderer};
use panaural_table::{Cell, to_csv};
use serde::Serialize;

pub use self::folder::{Contents, TABLE_NAME, TOGETHER_NAME, Written, write};
pub use self::levels::Seat;
pub use self::map::Mapped;
use super::analysis::{self, Reference};
use super::bass::Bass;
use super::positions::{LISTENER_HEIGHT_M, POSITION_COLUMNS, above_floor, cells_of};
use super::{Parameter, Values};
use panaural_acoustics::response::{Hearing, Request, hear_each};
use panaural_job::{Answer, Progress, Result, heeded};
use panaural_spatial::response_layout::ResponseLayout;

pub const MOST_RESPONSES: usize = 20_000;
/// In the table, between the positions and the parameters. The last is there only with waves.
pub(crate) const POINT_COLUMNS: [&str; 6] = ["yaw_deg", "distance_m", "in_sight", "level_dba", "sti", "bass_spread_db"];
const LEAST_SPACING_M: f32 = 0.01;
/// Nearer to a surface or to a source than this, no listener stands.
const CLEARANCE_M: f32 = 0.2;
/// Beside a loudspeaker the bass is always even, but nobody sits there.
const NEAREST_SEAT_M: f32 = 1.0;

#[derive(Clone, Debug)]
pub struct Grid {
    /// Without any, the room's `[[sources]]`, its `source` or a suggested one.
    pub sources: Vec<Vec3>,
    pub spacing_m: f32,
    /// Over the floor.
    pub height_m: f32,
    /// So many along x and y; `None` covers the floor.
    pub counts: Option<[usize; 2]>,
    /// A point that the grid is centred on, and whose height it has throughout; `None` centres it in the room.
    pub centre: Option<Vec3>,
    /// At 1 m in front of each source. Without it, a source has its level from the room, or that of a normal voice.
    pub speech: Option<Spectrum>,
    /// At every listener, beside what the room's sources of noise bring there.
    pub noise: Spectrum,
    /// Whether the lateral fractions, and the IACC, are found too.
    pub lateral: bool,
    pub interaural: bool,
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            spacing_m: 0.5,
            height_m: LISTENER_HEIGHT_M,
            counts: None,
            centre: None,
            speech: None,
            noise: Spectrum::default(),
            lateral: false,
            interaural: false,
        }
    }
}

/// One source at one listener.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// Such as `s1_l007`.
    pub name: String,
    pub source: Vec3,
    pub listener: Vec3,
    pub in_sight: bool,
    /// `None` where no sound arrives.
    pub level_dba: Option<f32>,
    /// `None` for a source of noise.
    pub sti: Option<f64>,
    /// With waves: the standard deviation of the level from 30 to 200 Hz.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bass_spread_db: Option<f64>,
    #[serde(flatten)]
    pub values: Values,
    #[serde(skip)]
    bass: Bass,
}

#[derive(Clone, Debug, Serialize)]
pub struct GridResponses {
    pub sources: Vec<Vec3>,
    pub listeners: Vec<Vec3>,
    pub spacing_m: f32,
    /// Source by source, and within each in the order of the listeners.
    pub points: Vec<Point>,
    /// By listener: all the room's `[[sources]]` at once. It is empty unless several of those play.
    pub together: Vec<Seat>,
    /// With waves: the place among the points of the seat with the least spread in the bass.
    pub evenest: Option<usize>,
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum GridError {
    #[error("the grid's spacing must be at least {LEAST_SPACING_M} m, and its height above 0")]
    Spacing,
    #[error("the grid would have about {0} responses, and the most is {MOST_RESPONSES}; widen its spacing")]
    TooMany(usize),
    #[error("no point of the grid lies in the room's air; lower its height, or narrow its spacing")]
    NoListener,
    #[error("a map of the bass needs ‹waves_hz›, up to {0} Hz at least")]
    NoWaves(u16),
    #[error("{} holds files already; choose another name, or replace a grid there with ‹force=true›", .0.display())]
    Exists(std::path::PathBuf),
}

panaural_job::fault!(GridError { Self::TooMany { .. } => Kind::TooLarge });

/// Takes each point's name and response, on any thread.
pub type Sink<'a> = &'a (dyn Fn(&str, Audio) -> Result<(), AudioError> + Sync);

impl Grid {
    /// The request's own source and listener are not heeded. A source that it does not turn faces the grid's middle.
    pub fn simulate(
        &self,
        room: &Room,
        request: &Request,
        sink: Option<Sink>,
        progress: Progress<impl Answer>,
    ) -> Result<GridResponses> {
        self.simulate_for(&[], room, request, sink, &heeded(progress))
    }

    /// It refuses at once if the waves of any source end below what the maps are to show.
    fn simulate_for(
        &self,
        maps: &[Mapped],
        room: &Room,
        request: &Request,
        sink: Option<Sink>,
        progress: Progress,
    ) -> Result<GridResponses> {
        progress("laying the grid", 0.0)?;
        request.refuse_stereo()?;
        let engine = request.engine(room)?;
        let air = engine.air();
        let players = self.players(air)?;
        let sources: Vec<Vec3> = players.iter().map(|player| player.position).collect();
        if let Some(needed_hz) = maps.iter().filter_map(|mapped| mapped.waves_needed_hz()).max()
            && sources.iter().any(|&source| engine.crossover_hz(source).is_none_or(|hz| hz < f32::from(needed_hz)))
        {
            return Err(GridError::NoWaves(needed_hz).into());
        }
        let (listeners, mut warnings) = self.listeners(room, air, &sources)?;
        let middle = listeners.iter().sum::<Vec3>() / listeners.len() as f32;
        let mut pairs: Vec<(Source, Vec3)> = Vec::new();
        for player in &players {
            let source = player.source(request, middle)?;
            pairs.extend(listeners.iter().map(|&listener| (source.clone(), listener)));
        }

        let renderer = |microphone: &Microphone| Renderer::new(microphone, request.rate, room.air.speed_of_sound());
        let recorder =
            (sink.is_some() && !matches!(request.microphone, Microphone::Omni)).then(|| renderer(&request.microphone));
        let spatial = self
            .spatial_microphones(&request.microphone)
            .into_iter()
            .map(|(microphone, layout)| (renderer(&microphone), layout));
        let spatial: Vec<(Renderer, ResponseLayout)> = spatial.collect();
        let digits = listeners.len().to_string().len();
        let point = |index: usize, Hearing { field, omni }| -> Result<(Point, ReceivedSpeech), AudioError> {
            let (source, listener) = (pairs[index].0.position, pairs[index].1);
            let name = format!("s{}_l{:0digits$}", index / listeners.len() + 1, index % listeners.len() + 1);
            let mut values = analysis::readings(omni.channel(0), omni.rate(), Some(&Reference::UnitGain)).by_octave();
            values.remove(&Parameter::DecayRange);
            // ISO 3382-1 has the head face the source.
            let facing_source = glam::Quat::from_rotation_z((source - listener).y.atan2((source - listener).x));
            for (renderer, layout) in &spatial {
                let heard = renderer.render(&field, facing_source, request.settings.seed);
                values.extend(analysis::spatial(&heard, *layout, &analysis::octaves()).unwrap_or_default().by_octave());
            }
            let recorded = recorder
                .as_ref()
                .map(|recorder| recorder.render(&field, request.world_from_listener, request.settings.seed));
            sink.map_or(Ok(()), |sink| sink(&name, recorded.unwrap_or(omni)))?;
            let received = field.received(players[index / listeners.len()].spectrum);
            let (in_sight, level_dba) = (!air.bvh().is_blocked(source, listener), received.spectrum.dba());
            let bass = field.low.as_ref().map(Bass::of).unwrap_or_default();
            let bass_spread_db = bass.unevenness_db();
            Ok((
                Point { name, source, listener, in_sight, level_dba, sti: None, bass_spread_db, values, bass },
                received,
            ))
        };
        let (points, losses) =
            hear_each(&engine, request, &pairs, &|done| progress("simulating the grid", done), point)?;
        warnings.extend(losses);
        let (mut points, received): (Vec<Point>, Vec<ReceivedSpeech>) = points.into_iter().collect::<Result<_, _>>()?;
        let together = self.add_speech(&players, &mut points, &received);
        let seats =
            points.iter().enumerate().filter(|(_, point)| point.source.distance(point.listener) >= NEAREST_SEAT_M);
        let spreads = seats.filter_map(|(index, point)| Some((index, point.bass_spread_db?)));
        let evenest = spreads.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
        Ok(GridResponses { points, together, evenest, sources, listeners, spacing_m: self.spacing_m, warnings })
    }

    fn spatial_microphones(&self, recording: &Microphone) -> Vec<(Microphone, ResponseLayout)> {
        let named = |name: &str| Microphone::named(name).expect("it is built in");
        let lateral = self.lateral.then(|| (named("foa"), ResponseLayout::Ambisonic(Convention::AmbiX)));
        let head = || if matches!(recording, Microphone::Binaural(_)) { recording.clone() } else { named("binaural") };
        lateral.into_iter().chain(self.interaural.then(|| (head(), ResponseLayout::Channels))).collect()
    }

    /// Row by row from the least y, and a warning if some of those asked for are left out.
    pub(crate) fn listeners(&self, room: &Room, air: &FreeAir, sources: &[Vec3]) -> Result<(Vec<Vec3>, Vec<String>)> {
        if !((LEAST_SPACING_M..f32::INFINITY).contains(&self.spacing_m) && self.height_m > 0.0) {
            return Err(GridError::Spacing.into());
        }
        let bounds = room.mesh.bounds();
        let middle = self.centre.unwrap_or(bounds.centre()).truncate();
        let reach = (middle - bounds.min.truncate()).abs().max((bounds.max.truncate() - middle).abs());
        // A given centre is itself a point of a grid that covers the floor.
        let covering = (2.0 * reach / self.spacing_m)
            .to_array()
            .map(|count| (count as usize).max(1) | usize::from(self.centre.is_some()));
        let [along_x, along_y] = self.counts.unwrap_or(covering);
        let responses = along_x.saturating_mul(along_y).saturating_mul(sources.len());
        if responses > MOST_RESPONSES {
            return Err(GridError::TooMany(responses).into());
        }
        let reached: Vec<FreeAir> = sources.iter().map(|&source| air.closed_room_at(Some(source))).collect();
        let place = |index: usize| {
            let steps = Vec2::new((index % along_x) as f32, (index / along_x) as f32)
                - (Vec2::new(along_x as f32, along_y as f32) - 1.0) / 2.0;
            let column = (1000.0 * (middle + self.spacing_m * steps)).round() / 1000.0;
            let point = match self.centre {
                Some(centre) => Some(column.extend(centre.z)).filter(|&point| air.contains(point)),
                None => above_floor(room, air, &bounds, column, self.height_m),
            };
            point.filter(|&point| {
                air.clearance(point, CLEARANCE_M) > 0.99 * CLEARANCE_M.min(self.height_m)
                    && sources.iter().all(|source| source.distance(point) >= CLEARANCE_M)
                    && reached.iter().any(|own| own.contains(point))
            })
        };
        let listeners: Vec<Vec3> = (0..along_x * along_y).filter_map(place).collect();
        let left_out = along_x * along_y - listeners.len();
        let warning = (self.counts.is_some() && left_out > 0).then(|| {
            format!("{left_out} points of the grid are left out: they are not in the air of a source's room, or within {CLEARANCE_M} m of a surface or a source")
        });
        if listeners.is_empty() {
            Err(GridError::NoListener.into())
        } else {
            Ok((listeners, warning.into_iter().collect()))
        }
    }
}

impl GridResponses {
    /// CSV with a row for each response, and a column for each parameter in each octave. `calibrate` and `compare`
    /// read it. The first column is `file` if the responses were written, and otherwise `name`.
    pub fn table(&self, has_files: bool, yaw_deg: f32) -> String {
        let is_found = |parameter: &Parameter| self.points.iter().any(|point| point.values.contains_key(parameter));
        let parameters = Parameter::ALL.into_iter().filter(is_found);
        let columns: Vec<(Parameter, Band)> =
            parameters.flat_map(|parameter| Band::ALL.map(|band| (parameter, band))).collect();
        let has_bass = self.points.iter().any(|point| point.bass_spread_db.is_some());
        let heading = [if has_files { "file" } else { "name" }]
            .into_iter()
            .chain(POSITION_COLUMNS)
            .chain(POINT_COLUMNS.into_iter().take(POINT_COLUMNS.len() - usize::from(!has_bass)))
            .map(str::to_owned)
            .chain(columns.iter().map(|(parameter, band)| format!("{}_{}", parameter.key(), band.nominal_hz())));
        let row = |&Point {
                       ref name, source, listener, in_sight, level_dba, sti, bass_spread_db, ref values, ..
                   }: &Point| {
            let mut row = vec![Cell::text(if has_files { format!("{name}.wav") } else { name.clone() })];
            row.extend(cells_of(Placement { source, listener }));
            row.extend([yaw_deg, source.distance(listener)].map(|number| Cell::Number(Some(number.into()), 3)));
            row.extend([Cell::text(in_sight), Cell::Number(level_dba.map(f64::from), 1), Cell::Number(sti, 3)]);
            row.extend(has_bass.then_some(Cell::Number(bass_spread_db, 2)));
            row.extend(columns.iter().map(|(parameter, band)| {
                Cell::Number(values.get(parameter).and_then(|values| values[*band]), parameter.decimals() + 1)
            }));
            row
        };
        to_csv(heading, self.points.iter().map(row))
    }
}
