//! Results stored by content, and the record of the outputs that we own.
