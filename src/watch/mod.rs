//! Keeps the outputs current. Events are only a hint to build again.
