"""Packs fxbake for people who have no Rust."""
