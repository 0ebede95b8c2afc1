//! Training the head that recognises materials.
