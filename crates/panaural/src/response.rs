//! From a room to its impulse response.
