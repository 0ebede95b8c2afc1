//! Reverberation learned band by band.
