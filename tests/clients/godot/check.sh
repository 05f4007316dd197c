#!/bin/sh
# Loads an atlas's .tres in Godot 4, and compares its frames with the same atlas's `json` format.
# usage: check.sh GODOT TARGET_FOLDER    The target needs formats = ["json", "godot"].
set -eu
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT

cp -R "$2" "$project/atlas"
cp "$(dirname "$0")/check.gd" "$project"
echo 'config_version=5' >"$project/project.godot"
"$1" --headless --quiet --path "$project" --import
"$1" --headless --path "$project" --script check.gd -- "res://atlas/$(basename "$2")"
