//! Panoramic pictures and their projections.
