//! A room for other programs.
