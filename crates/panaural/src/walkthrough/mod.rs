//! A room to walk through, live or baked.
