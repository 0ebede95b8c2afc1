//! The real-time renderer for moving sources and listeners.
