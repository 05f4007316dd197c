#!/bin/sh
# Imports a folder as a Godot 4 project, and runs one of the scripts here in it, drawing under Xvfb.
# usage: run.sh FOLDER SCRIPT [ARGUMENT...]    GODOT names the program; see fetch.sh.
set -eu

here=$(dirname "$0")
godot=${GODOT:-$here/../../../target/godot/godot}
project=$1
script=$2
shift 2
cp "$here/$script" "$project"
cat >"$project/project.godot" <<END
config_version=5
[rendering]
renderer/rendering_method="gl_compatibility"
END
"$godot" --headless --quiet --path "$project" --import
xvfb-run --auto-servernum timeout 120 "$godot" --audio-driver Dummy --path "$project" --script "$script" -- "$@"
