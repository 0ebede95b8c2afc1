use std::path::{Path, PathBuf};

use panaural::choices;
use panaural::scan::ScanOptions;
use panaural::scanning::{
    DEPTH_PICTURE, Input, MATERIALS_PICTURE, OVERLAY_PICTURE, PLAN_PICTURE, numbered, scan_to_folder,
};

use super::info;
use crate::point::parse_point;
use crate::terminal::Terminal;

const TOO_MANY_PHOTOS: &str = "too many photos: --depth takes one\n";

/// Turn 360° photos, in pairs or single, or a depth panorama, or ordinary photos and a taped size, into a room
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("scale").args(["baseline", "height", "camera_height", "depth", "size"]).required(true).multiple(true),
    after_help = "Examples:
  panaural scan top.jpg bottom.jpg --baseline 0.2 -o office.room
  panaural scan top.jpg bottom.jpg --height 2.65 -o office.room
  panaural scan photo.jpg --camera-height 1.6 -o office.room
  panaural scan tour/*.jpg --camera-height 1.6 -o flat.room
  panaural scan photo.jpg --depth depth.npy -o office.room
  panaural scan IMG_*.jpg --size 8.2,5.1,3 -o class.room"
)]
pub struct Args {
    /// The upper and the lower panorama of each position, or one picture that holds both. With --camera-height, one
    /// panorama from each position; with --depth, its panorama; with --size, ordinary photos in any order
    #[arg(value_name = "PHOTO", required_unless_present = "depth")]
    photos: Vec<PathBuf>,
    /// The taped length, width and height in metres, for a box that is furnished from ordinary photos
    #[arg(long, value_name = "L,W,H", value_parser = parse_size, allow_hyphen_values = true,
        conflicts_with_all = ["baseline", "height", "camera_height", "depth", "completion"])]
    size: Option<[f32; 3]>,
    /// How far the camera was raised between the photos, in metres
    #[arg(long, value_name = "M", conflicts_with = "depth", allow_negative_numbers = true)]
    baseline: Option<f32>,
    /// The taped height from floor to ceiling, in metres, which then sets the scale
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    height: Option<f32>,
    /// The height of the lens above the floor, in metres, for a room from single photos
    #[arg(long, value_name = "M", conflicts_with_all = ["baseline", "depth"], allow_negative_numbers = true)]
    camera_height: Option<f32>,
    /// A depth panorama to use in place of a pair: .npy or .exr in metres, or 16-bit .png in millimetres
    #[arg(long, value_name = "FILE")]
    depth: Option<PathBuf>,
    /// What finds the furniture and windows: the built-in `network` (the default), geometric `rules`, or weights from
    /// `panaural train completion`
    #[arg(long, value_name = "network|rules|FILE")]
    completion: Option<PathBuf>,
    /// What gives the materials in place of the built-in recogniser: `typical`, the default of each class, which needs
    /// no download; `paper`, Table 1 of Kim et al.; or weights from `panaural train materials`
    #[arg(long, value_name = "typical|paper|FILE")]
    materials: Option<PathBuf>,
    /// A folder with the model.safetensors of facebook/dinov2-small, which is otherwise downloaded once (88 MB)
    #[arg(long, value_name = "DIR")]
    pretrained: Option<PathBuf>,
    /// The room's folder
    #[arg(short, long, value_name = "ROOM")]
    output: PathBuf,
    /// Replace the room that is there, with any edits to it
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, terminal: &Terminal) -> anyhow::Result<()> {
    let input = match (args.size, args.depth, &args.photos[..]) {
        (Some(size_m), ..) => Input::Snapshots { photos: args.photos, size_m },
        (_, Some(depth), [] | [_]) => Input::Depth { depth, photo: args.photos.first().cloned() },
        (_, None, photos) => {
            Input::of_panoramas(photos, args.baseline, args.camera_height, args.pretrained.as_deref())?
        }
        _ => clap::Error::raw(clap::error::ErrorKind::TooManyValues, TOO_MANY_PHOTOS).exit(),
    };
    let (materials, completion) =
        (choices::materials(args.materials, args.pretrained)?, choices::completion(args.completion)?);
    let options = ScanOptions { height_m: args.height, completion, materials };
    let progress = |stage: &str, done| terminal.progress(stage, done);
    let report = scan_to_folder(&input, &options, &args.output, args.force, &progress)?.report;
    report.warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.result(&report, || format!("{}\n{}", info::render(&report), pictures(&args.output)))
}

fn parse_size(text: &str) -> Result<[f32; 3], &'static str> {
    let size = parse_point(&text.replace(['x', 'X', '×'], ","));
    size.map(Into::into).or(Err("a size is length,width,height in metres, with points for decimals, such as 8.2,5.1,3"))
}

/// Tells which pictures of a room's folder to look at.
pub fn pictures(room: &Path) -> String {
    let overlays = (0..).map(|index| room.join(numbered(OVERLAY_PICTURE, index))).take_while(|path| path.exists());
    let [plan, others @ ..] = [PLAN_PICTURE, MATERIALS_PICTURE, DEPTH_PICTURE].map(|name| room.join(name));
    let paths = [plan].into_iter().chain(overlays).chain(others);
    let lines: Vec<String> = paths.filter(|path| path.exists()).map(|path| format!("  {}\n", path.display())).collect();
    format!("To see whether the scan worked, look at:\n{}", lines.concat())
}
