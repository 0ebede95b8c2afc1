//! HTTP for the viewer.
