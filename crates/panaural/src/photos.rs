//! From a pair of photo files to depth.
