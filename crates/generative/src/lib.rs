//! Learned sound: synthesis, conversion and band reverberation.
