//! From a depth panorama to a closed, labelled room.
