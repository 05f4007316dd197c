//! Atlases, flipbooks and engines' formats.
