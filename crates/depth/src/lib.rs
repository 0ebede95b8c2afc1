//! Depth from a stereo pair of panoramas.
