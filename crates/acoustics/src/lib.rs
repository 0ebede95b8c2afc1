//! Sound propagation from a room to a sound field.
