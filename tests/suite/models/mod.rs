//! Reading, posing, unwrapping and writing models.
