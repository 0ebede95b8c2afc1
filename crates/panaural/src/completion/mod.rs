//! Training the network that completes a scene.
