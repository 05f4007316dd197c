#!/bin/sh
# Unpacks Debian sid's Godot 4 with its libraries into FOLDER, and installs nothing.
# usage: fetch.sh FOLDER    The program is then FOLDER/godot.
set -eu
mkdir -p "$1"
cd "$1"
mkdir -p lists/partial cache/archives/partial parts root
: >status

# shellcheck disable=SC2016 # apt expands this itself.
mirror=$(apt-get indextargets --format '$(REPO_URI)' | grep -v security | head -1)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >sources.list
cat >apt.conf <<END
Dir::Etc::sourcelist "$PWD/sources.list"; Dir::Etc::sourceparts "$PWD/parts";
Dir::State::lists "$PWD/lists"; Dir::State::status "$PWD/status"; Dir::Cache "$PWD/cache";
Acquire::Languages "none";
END
apt-get -qq -c apt.conf update
apt-get -qq -y -c apt.conf install --download-only --no-install-recommends godot
for package in cache/archives/*.deb; do
    dpkg-deb -x "$package" root
done

libraries=$PWD/root/usr/lib/x86_64-linux-gnu
program=$(find "$PWD/root/usr/bin" "$PWD/root/usr/games" -name 'godot*' -type f 2>/dev/null | head -1)
cat >godot <<END
#!/bin/sh
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$libraries/pulseaudio" "$program" "\$@"
END
chmod +x godot
