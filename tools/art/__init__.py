"""Draws and models the sample art in `input/`."""
