//! Learned sound in whole jobs.
