#!/bin/sh
# Prints include/panaural.h.
set -eu
cd "$(dirname "$0")"
copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
cp src/*.rs "$copy"
# Debian's cbindgen is older than this spelling of the attribute.
sed -i 's/unsafe(no_mangle)/no_mangle/' "$copy"/*.rs
cbindgen --quiet --config cbindgen.toml "$copy/lib.rs"
