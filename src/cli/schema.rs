//! `fxbake schema`

use super::console::Console;
use super::status::Status;

pub const EXAMPLES: &str = "\
Examples:
  fxbake schema > pipeline.schema.json

Then start pipeline.toml with this line, for completion in Taplo and Even Better TOML:
  #:schema ./pipeline.schema.json";

pub fn run(console: &Console) -> Status {
    console.out(&crate::manifest::schema());
    Status::Done
}
