//! Rays against a mesh.
