//! Reads a live cluster.
