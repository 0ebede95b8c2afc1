//! Measured rooms: calibration, grids of responses and comparisons.
