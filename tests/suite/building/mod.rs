//! Incremental builds, watching and the shared cache.
