//! Furnished rooms made by rule and rendered with true depth and labels.
