#!/bin/sh
# Imports a folder as a Godot 4 project, and runs one of the scripts here in it, drawing under Xvfb.
# A warning or an error from Godot fails the run.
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
log=$project/godot.log
status=0
{
    "$godot" --headless --quiet --path "$project" --import &&
        xvfb-run --auto-servernum timeout 300 "$godot" --audio-driver Dummy --path "$project" --script "$script" -- "$@"
} >"$log" 2>&1 || status=1
cat "$log"
# Xvfb has no vertical sync.
if grep -E '^(SCRIPT ERROR|ERROR|WARNING)' "$log" | grep -qv 'V-Sync'; then
    status=1
fi
exit $status
