//! Why two panoramas give no depth.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StereoError {
    #[error(
        "a baseline of {0} m is too long for a room: it is in metres, so if you meant {0} cm, give {metres}",
        metres = .0 / 100.0
    )]
    LongBaseline(f32),
    #[error(
        "a baseline of {0} m is impossible: give the distance between the two camera positions in metres, from 0.01 \
         to 1.5, such as 0.2; it is positive whichever photo comes first"
    )]
    BadBaseline(f32),
    #[error("a photo of {0} × {1} pixels is not a 360° panorama; use the stitched equirectangular (2:1) picture")]
    NotPanorama(u32, u32),
    #[error("a photo of {0} × {1} pixels is too small to match; use the camera's own, at least {NARROWEST_PHOTO} wide")]
    TooSmall(u32, u32),
    #[error(
        "the two photos are the same view, with no parallax: one photo was given twice, or the camera was not moved; \
         give a second photo taken about 0.2 m above or below the first"
    )]
    SamePhoto,
    #[error(
        "the two photos do not match: they show different rooms, or were not taken one above the other, or are \
         unstitched, too dark or blank; give two photos from one spot, with the camera raised about 0.2 m between them. \
         To scan single photos from different places, give ‹camera_height_m›"
    )]
    DifferentScenes,
    #[error(
        "the two pictures are a left and a right eye, as in a stereo 360° (ODS) photo, or were taken side by side: \
         their parallax runs sideways; give two level photos taken one above the other, or scan one eye alone with \
         ‹camera_height_m›"
    )]
    SideBySide,
}

panaural_job::fault!(StereoError);

pub(super) const NARROWEST_PHOTO: u32 = 256;
