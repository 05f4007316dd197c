"""Running fxbake through its Vite plugin. `npm ci --prefix tests/clients` installs Vite."""

import json
import shutil
from pathlib import Path

from .measure import REPOSITORY, Run, expect, timed
from .project import Project, middling_sprite, running, time_saves

PROGRAM = REPOSITORY / "tests/clients/node_modules/.bin/vite"
CONFIG = """
import fxbake from PLUGIN;

// Prints a line when the first build is done, and one for each message to the open pages.
const listener = {
  name: "listener",
  configureServer(server) {
    server.ws.send = (message) => console.log(`sent ${message}`);
    server.httpServer.once("listening", async () => {
      await server.pluginContainer.load("\\0virtual:fxbake");
      console.log("baked");
    });
  },
};
export default { plugins: [fxbake(), listener] };
"""


def missing() -> tuple[str, ...]:
    return () if PROGRAM.exists() and shutil.which("node") else (PROGRAM.name,)


def check_out(project: Project, folder: Path) -> list[str | Path]:
    """Writes a game around the project, and gives the command that runs Vite."""
    project.check_out(folder)
    plugin = json.dumps((REPOSITORY / "tools/npm/vite.js").as_uri())
    (folder / "vite.config.mjs").write_text(CONFIG.replace("PLUGIN", plugin), "utf-8")
    (folder / "main.js").write_text('import * as a from "virtual:fxbake"; alert(a);', "utf-8")
    (folder / "index.html").write_text('<script type="module" src="main.js"></script>', "utf-8")
    return ["env", f"FXBAKE_PROGRAM={project.fxbake}", PROGRAM]


def build(project: Project, folder: Path) -> Run:
    return timed(*check_out(project, folder), "build", folder)


def saved(project: Project, folder: Path) -> Run:
    """The time from saving a sprite until the plugin tells the open pages to load it."""
    with running(*check_out(project, folder), folder) as (_, lines):

        def wait_for(text: bytes) -> None:
            expect(any(line.strip() == text for line in lines), "Vite ended early")

        wait_for(b"baked")
        seconds = time_saves(middling_sprite(folder), lambda: wait_for(b"sent fxbake:changed"))
        return Run(seconds, None)
