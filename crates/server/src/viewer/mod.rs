//! The viewer's routes. The page's files have the paths that they have in an exported site.

mod live;
mod newest;
mod rooms;
mod save;
mod scan;
mod upload;

use std::path::PathBuf;
use std::sync::Arc;

use crate::walkthrough::{Description, Index, Walkthrough, WalkthroughError, head};
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use panaural::measuring::advice::Standard;
use panaural::room::Change;
use panaural::spatial::Hrtf;
use panaural_job::Result;
use serde::Deserialize;
use tokio::sync::{Mutex, watch};
use tokio::task::spawn_blocking;

pub use self::upload::MOST_UPLOAD_BYTES;
use crate::failure::Failure;
use crate::page;

/// What the viewer begins with.
pub enum Start {
    Room(Box<Walkthrough>),
    /// A drop zone for photos. The rooms that are scanned from them are kept in this folder.
    Scanning(PathBuf),
}

/// What all open pages share: a material that is chosen on one is heard on the others.
struct Viewer {
    room: watch::Sender<Option<Arc<Walkthrough>>>,
    /// Held while the room's next state is worked out, so that no change is lost to another.
    changing: Mutex<()>,
    head: Bytes,
    scans: Option<scan::Scans>,
}

pub fn router(start: Start, hrtf: &Hrtf) -> Router {
    let (room, scans) = match start {
        Start::Room(room) => (Some(room.into()), None),
        Start::Scanning(folder) => (None, Some(scan::Scans::new(folder))),
    };
    let viewer = Viewer { room: watch::Sender::new(room), changing: Mutex::new(()), head: head(hrtf).into(), scans };
    Router::new()
        .route("/", get(async || page::file("index.html")))
        .route("/viewer.json", get(index))
        .route("/room/head.bin", get(async |State(viewer): State<Arc<Viewer>>| viewer.head.clone()))
        .route("/room/model.glb", get(model))
        .route("/room/{file}", get(room_file))
        .route("/live", get(live::connect))
        .route("/material", post(set_material))
        .route("/change", post(change))
        .route("/undo", post(undo))
        .route("/advice", post(set_advice))
        .route("/treatment", post(set_treatment))
        .route("/save", post(save::save).layer(DefaultBodyLimit::max(save::MOST_BYTES)))
        .route("/open", post(rooms::open))
        .route("/scan", get(scan::status).post(scan::start).layer(DefaultBodyLimit::max(MOST_UPLOAD_BYTES)))
        .with_state(Arc::new(viewer))
}

impl Viewer {
    fn room(&self) -> Result<Arc<Walkthrough>, Failure> {
        self.room.borrow().clone().ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "no room is open"))
    }

    fn scans(&self) -> Result<&scan::Scans, Failure> {
        let closed =
            || Failure::new(StatusCode::NOT_FOUND, "this viewer shows one room; start it without a room to scan");
        self.scans.as_ref().ok_or_else(closed)
    }

    /// Shows another room on every page. It blocks.
    fn open(&self, room: &std::path::Path) -> Result<()> {
        let room = Walkthrough::open(room)?;
        let _turn = self.changing.blocking_lock();
        self.room.send_replace(Some(room.into()));
        Ok(())
    }

    /// Works out the room's next state, if there is one, and tells every page of it.
    async fn change(
        self: Arc<Self>,
        next: impl FnOnce(&Walkthrough) -> Result<Option<Walkthrough>> + Send + 'static,
    ) -> Result<Arc<Walkthrough>, Failure> {
        // All of it is on one thread, and so is completed even if the page that asked has gone.
        let change = move || {
            let _turn = self.changing.blocking_lock();
            match next(&*self.room()?) {
                Ok(None) => {}
                Ok(Some(room)) => drop(self.room.send_replace(Some(room.into()))),
                Err(conflict) if matches!(conflict.fault(), Some(WalkthroughError::Conflict(_))) => {
                    return Err(Failure { status: StatusCode::CONFLICT, ..conflict.into() });
                }
                Err(error) => return Err(error.into()),
            }
            self.room()
        };
        spawn_blocking(change).await?
    }
}

async fn index(State(viewer): State<Arc<Viewer>>) -> Json<Index> {
    let room = viewer.room().ok().map(|room| room.describe());
    Json(Index { room, baked: None, scanning: viewer.scans.as_ref().map(scan::Scans::describe) })
}

async fn room_file(State(viewer): State<Arc<Viewer>>, Path(file): Path<String>) -> Result<Response, Failure> {
    let room = viewer.room()?;
    let mut recordings = room.sources().iter().filter_map(|source| source.recording.clone());
    if let Some(recording) = recordings.find(|recording| recording.name == file) {
        return Ok(spawn_blocking(move || recording.for_browsers()).await??.into_response());
    }
    let kind = match file.rsplit('.').next() {
        Some("jpg") => "image/jpeg",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    };
    let found = spawn_blocking(move || room.scenery().file(&file).map(<[u8]>::to_vec)).await?;
    let bytes = found.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "the room has no such file"))?;
    Ok(([(header::CONTENT_TYPE, kind)], bytes).into_response())
}

async fn model(State(viewer): State<Arc<Viewer>>) -> Result<Response, Failure> {
    let room = viewer.room()?;
    let glb = spawn_blocking(move || panaural::export::model(room.acoustics().engine()).glb()).await?;
    Ok(([(header::CONTENT_TYPE, "model/gltf-binary")], glb).into_response())
}

#[derive(Deserialize)]
struct MaterialChoice {
    surfaces: Vec<String>,
    /// `None` goes back to what the room file has.
    material: Option<String>,
}

async fn set_material(
    State(viewer): State<Arc<Viewer>>,
    Json(choice): Json<MaterialChoice>,
) -> Result<Json<Description>, Failure> {
    let room = viewer.change(move |room| room.with_material(&choice.surfaces, choice.material.as_deref()).map(Some));
    Ok(Json(room.await?.describe()))
}

async fn change(State(viewer): State<Arc<Viewer>>, Json(change): Json<Change>) -> Result<Json<Description>, Failure> {
    Ok(Json(viewer.change(move |room| room.with_change(change).map(Some)).await?.describe()))
}

async fn undo(State(viewer): State<Arc<Viewer>>, Json(count): Json<usize>) -> Result<Json<Description>, Failure> {
    Ok(Json(viewer.change(move |room| room.undone(count).map(Some)).await?.describe()))
}

#[derive(Deserialize)]
struct AdviceChoice {
    standard: Standard,
    #[serde(rename = "use")]
    use_name: String,
    people: Option<u32>,
}

/// No choice puts the advice away.
async fn set_advice(
    State(viewer): State<Arc<Viewer>>,
    Json(choice): Json<Option<AdviceChoice>>,
) -> Result<Json<Description>, Failure> {
    let named = choice.as_ref().map(|choice| choice.standard.for_use(Some(&choice.use_name))).transpose()?;
    let room = viewer.change(move |room| room.with_advice(named, choice.and_then(|choice| choice.people)).map(Some));
    Ok(Json(room.await?.describe()))
}

async fn set_treatment(
    State(viewer): State<Arc<Viewer>>,
    Json(is_applied): Json<bool>,
) -> Result<Json<Description>, Failure> {
    Ok(Json(viewer.change(move |room| Ok(Some(room.with_treatment(is_applied)))).await?.describe()))
}
