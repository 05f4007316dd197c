//! The preview page and its server.
