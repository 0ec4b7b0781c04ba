# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# What the scripts share: installing packages and building. Source it; it sets $root and $build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
build=$root/build

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian or Ubuntu packages that are missing.
install_packages() {
  local package missing=()

  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If a step fails, install your equivalents of: $*" >&2
    return
  fi
  for package; do
    dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null | grep -q '^ii' ||
      missing+=("$package")
  done
  [ ${#missing[@]} != 0 ] || return 0

  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that we need.
  as_root apt-get update -qq || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# What it takes to build the plugin and to show video, and any further packages given.
install_build_packages() {
  install_packages build-essential meson ninja-build pkg-config python3 libyaml-dev \
    libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-tools \
    gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-gl libgl1-mesa-dri "$@"
}

# configure FOLDER [MESON_OPTION...]: a folder that is already set up keeps its other options.
configure() {
  local folder=$1
  shift

  if [ ! -f "$folder/build.ninja" ]; then
    meson setup "$folder" "$root" "$@"
  elif [ $# != 0 ]; then
    meson configure "$folder" "$@"
  fi
}
