//! Ctrl-C ends a build with the documented status, whatever the driver is doing.

use std::time::Duration;

use super::writing::everything;
use super::*;
use crate::building::fixtures::{Running, signal};

#[test]
fn ctrl_c_while_devices_draw_is_no_crash() {
    let project = Project::new(&format!(
        "[texture.flat]\ninput = \"in\"\n{HARD_SNOW}\n\
         [flipbook.seen]\ninput = \"in\"\nframes = 256\ncamera = {{ size = 256 }}"
    ));
    project.write("in/a.glb", everything().glb());
    project.write("in/b.glb", everything().glb());
    let mut random = Random(1);
    for _ in 0..24 {
        let mut command = project.command(&["build", "--force"]);
        // The driver is most easily upset while it compiles shaders.
        command.env("MESA_SHADER_CACHE_DISABLE", "true");
        let mut build = Running::spawn(command);
        build.wait_for("baking");
        let delay = Duration::from_millis(random.below(300).into());
        std::thread::sleep(delay);
        signal(&build.child, "INT");
        let status = build.status();
        assert!(matches!(status, Some(130 | 0)), "{status:?} at {delay:?}");
    }
}
