#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# extract.sh COUNT VIDEO... [OPTION...]: times cuv-extract on a list of COUNT links to the videos.
# It writes JPEG flow at --ns=256 under $TMPDIR. The target is for an H100 and 16 cores.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 COUNT VIDEO... [OPTION...]" >&2; exit 2; }

target=6000
build=${BUILD:-$(dirname "$0")/../build}
count=$1
shift
videos=()
while [[ $# != 0 && $1 != -* ]]; do
  videos+=("$(realpath -e "$1")")
  shift
done

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for ((i = 0; i < count; i++)); do
  video=${videos[i % ${#videos[@]}]}
  ln -s "$video" "$folder/$i.${video##*.}"
  echo "$folder/$i.${video##*.}"
done >"$folder/list.txt"

export GST_PLUGIN_PATH=${GST_PLUGIN_PATH:-$build/gst} LC_ALL=C
TIMEFORMAT='%R %U %S'
{ time "$build/tools/extract/cuv-extract" "$folder/list.txt" -o="$folder/out" -s=1 -b=20 \
  --ns=256 "$@" 2>&3; } 3>&2 2>"$folder/time"

awk -v flows="$(find "$folder/out" -name 'flow_y_*' | wc -l)" -v target=$target '{
  printf "With start-up: %.0f flows a second (target %d at balanced), on %.1f cores.\n",
    flows / $1, target, ($2 + $3) / $1
}' "$folder/time"
