//! Recordings played in a room.
