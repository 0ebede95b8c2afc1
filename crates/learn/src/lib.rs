//! Devices, weight files, the training loop and pretrained image networks.
