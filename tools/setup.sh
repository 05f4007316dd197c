# shellcheck shell=sh
# Set-up shared by tools/bake and tools/test, which source it from the top of the repository.

# Gets the machine ready to bake. The arguments choose cargo's profile.
set_up() {
    require_rust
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
    # Ask about every backend: one that the caller ruled out is no reason to install anything.
    env -u WGPU_BACKEND cargo run --locked --quiet "$@" -- doctor >/dev/null 2>&1
    [ $? -eq 1 ]
}

install_software_driver() {
    if command -v apt-get >/dev/null; then
        # One unreachable source fails the update, yet the others may hold the driver.
        as_root apt-get update || true
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install --yes --no-install-recommends mesa-vulkan-drivers libvulkan1
    elif command -v dnf >/dev/null; then
        as_root dnf install --assumeyes mesa-vulkan-drivers vulkan-loader
    elif command -v pacman >/dev/null; then
        as_root pacman --sync --needed --noconfirm vulkan-swrast vulkan-icd-loader
    elif command -v zypper >/dev/null; then
        as_root zypper --non-interactive install libvulkan_lvp libvulkan1
    elif command -v apk >/dev/null; then
        as_root apk add mesa-vulkan-swrast vulkan-loader
    else
        echo "No known package manager. Install Mesa's Vulkan driver, lavapipe, and run this again." >&2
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
