//! A baked model as a `.glb` and its loose maps.
