# shellcheck shell=sh
# Set-up shared by tools/bake and tools/test, which source it from the top of the repository.

# Gets the machine ready to bake. The arguments choose cargo's profile.
set_up() {
    require_rust
    command -v "${CXX:-c++}" >/dev/null || install_compiler
    if [ "$(uname -s)" = Linux ] && lacks_adapter "$@"; then
        echo "No graphics adapter was found, so Mesa's software driver will be installed." >&2
        install_software_driver
    fi
}

require_rust() {
    # Just after rustup has run, the shell does not have it on PATH yet.
    PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
    if ! command -v cargo >/dev/null; then
        echo "fxbake is built with Rust, and cargo was not found." >&2
        echo "Install Rust from https://rustup.rs and run this again." >&2
        exit 1
    fi
}

lacks_adapter() {
    cargo build --locked "$@" || exit
    # The sample project has models, so `doctor` fails without an adapter.
    # Ask about every backend: one that the caller ruled out is no reason to install anything.
    env -u WGPU_BACKEND cargo run --locked --quiet "$@" -- doctor >/dev/null 2>&1
    [ $? -eq 1 ]
}

install_compiler() {
    echo "The WebP, ASTC and Basis encoders need a C++ compiler, so one will be installed." >&2
    install "a C++ compiler" g++ gcc-c++ gcc gcc-c++ g++
}

install_software_driver() {
    install "Mesa's Vulkan driver, lavapipe," "mesa-vulkan-drivers libvulkan1" "mesa-vulkan-drivers vulkan-loader" \
        "vulkan-swrast vulkan-icd-loader" "libvulkan_lvp libvulkan1" "mesa-vulkan-swrast vulkan-loader"
}

# Takes what is needed in words, then its packages for apt, dnf, pacman, zypper and apk.
# shellcheck disable=SC2086 # Each is a list.
install() {
    if command -v apt-get >/dev/null; then
        # One unreachable source fails the update, yet the others may hold the packages.
        as_root apt-get update || true
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $2
    elif command -v dnf >/dev/null; then
        as_root dnf install --assumeyes $3
    elif command -v pacman >/dev/null; then
        as_root pacman --sync --needed --noconfirm $4
    elif command -v zypper >/dev/null; then
        as_root zypper --non-interactive install $5
    elif command -v apk >/dev/null; then
        as_root apk add $6
    else
        echo "No known package manager. Install $1 and run this again." >&2
        exit 1
    fi
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo here. As root, run: $*" >&2
        return 1
    fi
}
