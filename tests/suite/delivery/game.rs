//! The example game, with the npm package installed outside the repository.

use std::process::Command;

use crate::support::{Project, output_of, repository};

const PACK: &str = "\
import pathlib, platform, sys
from tools.release.npm import write_packages
package = {'version': '0.0.0', 'description': '', 'license': ''}
target = platform.machine().replace('arm64', 'aarch64') + '-' + sys.platform
print(*write_packages(pathlib.Path(sys.argv[1]), package, target, pathlib.Path(sys.argv[2]), {}), sep='\\n')";

#[test]
#[ignore = "needs Node, npm's registry and Chromium"]
fn the_example_game_loads_swaps_a_saved_sprite_and_builds() {
    let project = Project::new("");
    for name in [
        "art",
        "src",
        "index.html",
        "package.json",
        "pipeline.toml",
        "tsconfig.json",
        "vite.config.js",
    ] {
        project.copy_in(&repository(&format!("examples/pixi-game/{name}")), name);
    }
    let mut python = Command::new("python3");
    python
        .args(["-B", "-c", PACK])
        .arg(project.path(""))
        .arg(env!("CARGO_BIN_EXE_fxbake"));
    let packages = output_of(python.current_dir(repository("")));
    let install = |more: &[&str]| {
        let mut npm = Command::new("npm");
        npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts"]);
        output_of(npm.args(more).current_dir(project.path("")))
    };
    install(&["--prefer-offline"]);
    // Offline, so that the other systems' packages are not sought in the registry.
    install(&Vec::from_iter(
        ["--offline", "--save-dev"]
            .into_iter()
            .chain(packages.lines()),
    ));

    let mut node = Command::new("node");
    node.arg(repository("tests/clients/game.js"))
        .env_remove("FXBAKE_PROGRAM");
    print!("{}", output_of(node.current_dir(project.path(""))));
}
