//! Effects and rendering, against formulas and plain references.
