//! The preview page that `watch --serve` shows.
