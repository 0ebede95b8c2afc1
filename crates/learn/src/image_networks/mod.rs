//! Pretrained image networks, and their download.
