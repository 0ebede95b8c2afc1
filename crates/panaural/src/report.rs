//! What a room is, as `info` reports it.
